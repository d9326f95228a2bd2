import pytest
from visualization_msgs.msg import ImageMarker

import street as scene
from footage import picture
from visual_trackers import msg, srv
from visual_trackers.media.detector_file import load_detector
from visual_trackers.media.sources.scene import texture
from visual_trackers.ros.counter_node import CounterNode
from visual_trackers.ros.detector_node import DetectorNode
from visual_trackers.ros.follower_node import FollowerNode
from visual_trackers.ros.lifecycle.managed import LATCHED
from visual_trackers.ros.locator_node import LocatorNode
from visual_trackers.ros.outline_node import OutlineNode


def test_outlines_hold_every_target_of_an_image(rig):
    rig.add_tracker()
    rig.add(OutlineNode)
    markers = rig.collect(ImageMarker, 'outlines/image_marker')
    rig.start_target()
    rig.init((200, 120, 60, 60), keep_others=True)
    rig.show(picture(), 2)
    assert rig.wait(lambda: markers, 5)
    assert (len(markers), len(markers[0].points), markers[0].header) == (1, 16, rig.last_header)
    assert (markers[0].points[3].x, markers[0].points[3].y) == pytest.approx((148, 120), abs=1)


@pytest.mark.parametrize('method', ['two_view', 'progressive'])
def test_detector_tracker_and_counter_count_the_street(rig, street, tmp_path, method, capfd):
    rig.add_tracker(**{'fusion.search_windows': 0})
    rig.add(DetectorNode, model=str(street / f'{method}.npz'), max_targets=20, forget_after=0.3)
    rig.add(CounterNode, line='130,140,130,0')
    counts, found = (
        rig.collect(msg.LineCount, 'counter/count', LATCHED),
        rig.collect(msg.Detections, 'detector/detections'),
    )
    frames = range(20, scene.FRAMES)
    for index in frames:
        rig.show(scene.image(index), pause=0.01)
        assert rig.wait(lambda: found and found[-1].header == rig.last_header, 5)
        for _ in range(60):
            rig.executor.spin_once(timeout_sec=0)
    rig.settle()
    before = {seed for one, seed in scene.objects(frames[0]) if one.box.centre[0] > 130}
    after = {seed for index in frames for one, seed in scene.objects(index) if one.box.centre[0] > 135}
    assert (counts[-1].forward, counts[-1].backward) == (len(after - before), 0)
    assert rig.call(srv.SaveModel, 'detector/save_model', path=str(tmp_path / 'model')).success
    assert load_detector(tmp_path / 'model').name == method
    rig.show(texture(240, 140, 12, seed=51))
    assert rig.wait(lambda: 'camera moved' in capfd.readouterr().err, 5)


@pytest.mark.parametrize(
    ('node_type', 'name', 'parameters'),
    [
        (FollowerNode, 'follower', {}),
        (LocatorNode, 'locator', {}),
        (OutlineNode, 'outlines', {}),
        (CounterNode, 'counter', {'line': '0,0,9,9'}),
    ],
)
def test_a_consumer_that_hears_nothing_names_what_to_change(rig, capfd, node_type, name, parameters):
    rig.add_tracker()
    rig.add(node_type, attach_to='trakcer', **parameters)
    assert rig.diagnosed(name, f'{rig.namespace}/trakcer/tracked_objects: it has no publisher; set `attach_to`')
    assert f'{rig.namespace}/tracker/tracked_objects' in capfd.readouterr().err
