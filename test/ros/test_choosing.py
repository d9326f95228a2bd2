import pytest
from geometry_msgs.msg import Point, PointStamped
from std_msgs.msg import Header

from footage import START, centre_error, drift, picture
from rig import Detecting, Rig, import_vision, offer
from screen import needs_screen, private_screen
from visual_trackers import State, srv
from visual_trackers.core.detection import Detection
from visual_trackers.media.messages import box_of
from visual_trackers.ros.bridge_node import BridgeNode
from visual_trackers.ros.click_node import ClickNode
from visual_trackers.ros.harness.local import node_process
from visual_trackers.ros.tracker_node import TrackerNode


@pytest.mark.parametrize(
    'topic',
    [
        'tracker/image_annotated_mouse_left',
        'image_mouse_left',
        'image/compressed_mouse_left',
        'foxglove/cursor/click',
        '/foxglove/cursor/click',
    ],
)
def test_two_clicks_in_any_order_give_a_box(rig, topic, capfd):
    rig.add_tracker()
    rig.add(ClickNode)
    mouse = rig.publisher(PointStamped if 'foxglove' in topic else Point, topic)
    rig.show(picture())
    for x, y in ((30.0, 30.0), (30.0, 31.0), (148.0, 80.0), (100.0, 120.0)):
        mouse.publish(PointStamped(point=Point(x=x, y=y)) if 'foxglove' in topic else Point(x=x, y=y))
        rig.settle()
    assert 'enclose nothing' in capfd.readouterr().err
    (result,) = rig.show(picture(), 1)
    assert (result.id, box_of(result.box).iou(START) > 0.95) == (1, True)


@pytest.mark.parametrize(
    ('frames', 'clicked', 'own_topic', 'started'),
    [
        (('left', 'right'), 'left', False, [True, False]),
        (('left', 'right'), '', False, [False, False]),
        (('eye', 'eye'), 'eye', False, [False, False]),
        (('eye', 'eye'), 'eye', True, [True, False]),
        (('eye', 'eye'), 'map', True, [False, False]),
    ],
)
def test_foxglove_clicks_start_only_the_robot_that_they_are_meant_for(rig, frames, clicked, own_topic, started):
    with Rig() as other:
        robots = (rig, other)
        for robot, frame in zip(robots, frames):
            robot.frame_id = frame
            robot.add_tracker()
            robot.add(ClickNode)
            robot.show(picture())
        mouse = rig.publisher(PointStamped, '/' * (not own_topic) + 'foxglove/cursor/click')
        assert rig.wait(lambda: mouse.get_subscription_count() == 2 - own_topic, 10)
        other.settle(1.5)
        for x, y in ((148.0, 80.0), (100.0, 120.0)):
            mouse.publish(PointStamped(header=Header(frame_id=clicked), point=Point(x=x, y=y)))
            for robot in robots:
                robot.settle(0.1)
        assert [bool(robot.show(picture())) for robot in robots] == started


@pytest.mark.parametrize('method', ['fusion', 'tld'])
def test_a_saved_target_is_found_after_a_restart(rig, tmp_path, method):
    rig.add_tracker(tracker=method)
    rig.show(picture())
    rig.init(label='mug')
    for image in drift(15)[0]:
        rig.show(image, 1)
    assert rig.call(srv.SaveTarget, 'tracker/save_target', path=str(tmp_path / 'mug')).success
    (tmp_path / 'damaged').write_bytes((tmp_path / 'mug').read_bytes()[:-99])
    assert 'damaged' in rig.call(srv.LoadTarget, 'tracker/load_target', path=str(tmp_path / 'damaged')).message
    assert [(one.id, one.state) for one in rig.show(image, 1)] == [(1, State.TRACKING)]
    assert all(map(rig.change, ('deactivate', 'cleanup', 'configure', 'activate')))
    assert rig.call(srv.LoadTarget, 'tracker/load_target', path=str(tmp_path / 'mug')).id == 2
    assert rig.wait(lambda: rig.show(picture(None)), 5)
    assert rig.results[-1].state == State.LOST
    (result,) = [rig.show(picture(START.moved(100, 60)), 1) for _ in range(8)][-1]
    assert (result.label, centre_error(box_of(result.box), START.moved(100, 60)) < 4) == ('mug', True)


def test_a_caller_can_neither_make_folders_nor_fill_an_empty_file(rig, tmp_path):
    rig.add_tracker()
    rig.start_target()
    (tmp_path / 'lock.npz').touch()
    for name, cause in (('new/mug.npz', 'does not exist'), ('lock.npz', 'not a model')):
        assert cause in rig.call(srv.SaveTarget, 'tracker/save_target', path=str(tmp_path / name)).message
    assert [(path.name, path.stat().st_size) for path in tmp_path.iterdir()] == [('lock.npz', 0)]


def test_other_methods_say_that_they_cannot_save(rig, tmp_path):
    rig.add(TrackerNode, tracker='kcf')
    rig.open_camera()
    assert 'no target' in rig.call(srv.SaveTarget, 'tracker/save_target', path=str(tmp_path / 'a')).message
    rig.start_target()
    assert 'cannot save' in rig.call(srv.SaveTarget, 'tracker/save_target', path=str(tmp_path / 'a')).message


def test_the_bridge_hands_over_the_wanted_class_once_and_publishes_tracks(rig):
    vision = import_vision()
    rig.add_tracker()
    rig.add(BridgeNode, classes='cup, mug', min_score=0.6, max_targets=3)
    detector, tracks = (
        rig.publisher(vision.Detection2DArray, 'detections'),
        rig.collect(vision.Detection2DArray, 'bridge/tracks'),
    )
    images, boxes = drift(12)
    for image, box in zip(images, boxes):
        rig.show(image)
        seen = [
            Detection(box.moved(90, 0), 0.9, 'cat'),
            Detection(box.moved(0, 90), 0.5, 'cup'),
            Detection(box, 0.7, 'mug'),
        ]
        detector.publish(vision.detection_array(rig.last_header, [('', one) for one in seen]))
        rig.settle(0.02)
    assert {(one.id, one.label) for one in rig.results} == {(1, 'mug')}
    ((box, _, label),) = vision.detections_of(tracks[-1])
    assert (tracks[-1].detections[0].id, label, box.iou(boxes[-1]) > 0.9) == ('1', 'mug', True)


def test_a_gap_in_the_images_hands_over_no_stranger(rig):
    rig.add_tracker()
    node, stranger = rig.add(Detecting), START.moved(120, 60)
    assert offer(rig, node, START) == ([1], 1)
    for gap in (1.3, 0.7):
        rig.settle(gap)
        offer(rig, node, stranger, START, show=False)
    assert offer(rig, node, stranger, START) == ([1], 1)


def test_a_detector_does_not_choose_again_after_a_person_has_cleared(rig):
    rig.add_tracker()
    node = rig.add(Detecting)
    assert offer(rig, node, START) == ([1], 1)
    assert rig.call(srv.ClearTarget, 'tracker/clear_target').success
    assert offer(rig, node, START.moved(120, 60)) == ([2], 1)


def test_a_forgotten_target_makes_way_for_the_next(rig):
    rig.add_tracker()
    node = rig.add(Detecting, forget_after=0.1)
    assert offer(rig, node, START) == ([1], 1)
    offer(rig, node, START.moved(120, 60))
    assert offer(rig, node, START.moved(120, 60)) == ([2], 2)


@needs_screen
def test_a_box_dragged_in_the_window_becomes_the_target(rig):
    rig.add_tracker()
    with (
        private_screen() as screen,
        node_process('window_node', {}, 100, [f'__ns:={rig.namespace}'], env=screen.environment),
    ):
        window = screen.window('tracker')
        for _attempt in range(10):  # The window takes a moment to hear the tracker.
            if any(rig.show(picture()) for _ in range(20)):
                break
            screen.drag(window, (148, 120), (100, 80))
    assert box_of(rig.results[-1].box) == pytest.approx(START, abs=2)
