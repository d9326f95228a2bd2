from concurrent.futures import ThreadPoolExecutor

import pytest
from rclpy.executors import MultiThreadedExecutor

from footage import picture
from visual_trackers import State
from visual_trackers.ros.follower_node import FollowerNode
from visual_trackers.ros.locator_node import LocatorNode
from visual_trackers.ros.topics.conversion import image_message
from visual_trackers.ros.tracker_node import TrackerNode

ROUTES = {'unconfigured': [], 'inactive': [1], 'active': [1, 3], 'finalized': [5]}
POSSIBLE = {'unconfigured': {1, 5}, 'inactive': {2, 3, 6}, 'active': {4, 7}, 'finalized': set()}


def test_many_rounds_with_images_flowing(rig):
    node = rig.add_tracker()
    timer = rig.node.create_timer(0.005, lambda: rig.camera.publish(image_message(picture(), rig.header())))
    entities = [len(list(group)) for group in (node.publishers, node.subscriptions, node.services, node.timers)]
    for _round in range(100):
        assert all(map(rig.change, ('deactivate', 'cleanup', 'configure', 'activate')))
    timer.cancel()
    assert entities == [len(list(group)) for group in (node.publishers, node.subscriptions, node.services, node.timers)]
    rig.start_target()
    assert rig.show(picture(), 1)[0].state == State.TRACKING


@pytest.mark.parametrize(
    ('node_type', 'name'), [(TrackerNode, 'tracker'), (LocatorNode, 'locator'), (FollowerNode, 'follower')]
)
def test_many_rounds_under_a_multi_threaded_executor(rig, node_type, name):
    if node_type is not TrackerNode:
        rig.add(TrackerNode)
    node = rig.add(node_type)
    rig.open_camera()
    rig.executor.remove_node(node)
    executor = MultiThreadedExecutor(4, context=rig.context)
    executor.add_node(node)
    rig.node.create_timer(0.005, lambda: rig.camera.publish(image_message(picture(), rig.header())))
    with ThreadPoolExecutor(1) as pool:
        spinning = pool.submit(executor.spin)
        try:
            for _round in range(15):
                assert all(rig.change(step, name) for step in ('deactivate', 'cleanup', 'configure', 'activate'))
            assert not spinning.done()
            assert rig.wait(lambda: rig.camera.get_subscription_count() == 1, 5)
            assert rig.node.count_publishers('tracker/tracked_objects') == 1
        finally:
            executor.shutdown()
    rig.executor.add_node(node)


def test_targets_survive_deactivation_but_not_clean_up(rig):
    rig.add_tracker()
    identity = rig.start_target()
    assert rig.change('deactivate')
    assert rig.show(picture()) == []
    assert 'not active' in rig.init().message
    assert rig.change('activate')
    assert rig.wait(lambda: rig.show(picture()), 5)
    assert rig.results[-1].id == identity
    assert all(map(rig.change, ('deactivate', 'cleanup', 'configure', 'activate')))
    assert rig.show(picture()) + rig.show(picture()) == []


@pytest.mark.parametrize('state', ROUTES)
def test_impossible_transitions_are_refused(rig, state):
    rig.add(TrackerNode, autostart=False)
    assert all(map(rig.change, ROUTES[state]))
    for transition in {*range(13), 99, 255} - POSSIBLE[state]:
        assert not rig.change(transition)
        assert rig.state() == state
    if state != 'finalized':
        assert rig.change(max(POSSIBLE[state]))
        assert rig.state() == 'finalized'


@pytest.mark.parametrize(
    ('parameters', 'cause'),
    [
        ({'tracker': 'kfc'}, "did you mean 'kcf'"),
        ({'tracker': 'kcf', 'kcf.learning_rate': 3.0}, 'from 0 to 1'),
        ({'tracker': 'kcf', 'learning_rate': 0.1}, "did you mean 'kcf.learning_rate'"),
        ({'kcf.lerning_rate': 0.1}, "did you mean 'kcf.learning_rate'"),
        ({'initial_box': '1,2'}, 'four numbers'),
    ],
)
def test_a_failed_configure_logs_its_cause(rig, capfd, parameters, cause):
    assert not rig.add(TrackerNode, start=False, **parameters).start()
    assert cause in capfd.readouterr().err
    assert rig.state() == 'unconfigured'


def test_a_good_value_cures_a_failed_configure(rig):
    assert not rig.add(TrackerNode, start=False, tracker='nonsense').start()
    assert rig.set('tracker', 'csk').successful
    assert rig.change('configure')
