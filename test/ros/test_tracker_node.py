import cv2
import pytest
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Bool, Header

from footage import START, centre_error, drift, picture
from rig import FRAME_PERIOD
from visual_trackers import State, msg, srv
from visual_trackers.media.encodings import ImageDecoder
from visual_trackers.media.messages import box_of
from visual_trackers.ros.lifecycle.managed import LATCHED
from visual_trackers.ros.topics.conversion import image_message, time_message
from visual_trackers.ros.tracker_node import TrackerNode


def test_the_message_constants_are_the_states():
    assert {state.name: getattr(msg.TrackedObject, state.name) for state in State} == State.__members__


def test_a_result_describes_the_target(rig):
    rig.add_tracker(tracker='kcf')
    images, boxes = drift(20)
    rig.show(images[0])
    identity = rig.init(label='mug').id
    (result,) = [rig.show(image, 1) for image in images[1:]][-1]
    assert (result.id, result.label, result.tracker, result.header.frame_id) == (identity, 'mug', 'kcf', 'eye')
    assert centre_error(box_of(result.box), boxes[-1]) < 1
    assert (result.velocity_x, result.velocity_y) == pytest.approx((2 / 0.033, 1 / 0.033), rel=0.15)
    assert (result.state, result.learning_state.updates, result.image_width) == (State.TRACKING, 20, 320)
    assert result.processing_time > 0
    lost = [rig.show(images[0] * 0, 1) for _ in range(6)][-1][0]
    assert (lost.state, lost.velocity_x) == (State.LOST, 0)
    assert box_of(lost.box).width > 0


def test_several_targets_are_added_replaced_and_cleared(rig):
    rig.add_tracker()
    first = rig.start_target()
    second = rig.init((200, 120, 60, 60), keep_others=True).id
    assert [one.id for one in rig.show(picture(), 2)] == [first, second]
    assert rig.call(srv.ClearTarget, 'tracker/clear_target', id=first).success
    assert 'no target' in rig.call(srv.ClearTarget, 'tracker/clear_target', id=first).message
    assert [one.id for one in rig.show(picture(), 1)] == [second]
    third = rig.init().id
    assert [one.id for one in rig.show(picture(), 1)] == [third] != [second]
    assert rig.call(srv.ClearTarget, 'tracker/clear_target').success
    assert rig.show(picture()) == []


def test_the_number_of_targets_is_limited(rig):
    rig.add_tracker(tracker='csk')
    rig.start_target()
    answers = [rig.init(keep_others=True) for _ in range(64)]
    assert [answer.success for answer in answers] == [True] * 63 + [False]
    assert 'limit of 64' in answers[-1].message
    assert len(rig.show(picture(), 64)) == 64


def test_bad_boxes_and_frames_leave_the_track_running(rig, capfd):
    rig.add_tracker()
    assert 'no image' in rig.init().message
    identity = rig.start_target()
    for box, cause in (((0, 0, 0, 0), 'empty'), ((900, 0, 9, 9), 'outside'), ((float('nan'), 0, 9, 9), 'finite')):
        answer = rig.init(box)
        assert (answer.success, cause in answer.message) == (False, True)
    assert rig.show(Image(width=2, height=2, encoding='klingon')) == []
    assert "unsupported encoding 'klingon'" in capfd.readouterr().err
    assert [(one.id, one.state) for one in rig.show(picture(), 1)] == [(identity, State.TRACKING)]


def test_a_late_box_starts_on_its_own_frame_and_catches_up(rig):
    rig.add_tracker()
    images, boxes = drift(16, step=(6, 3))
    for image in images[:-1]:
        rig.show(image)
    assert 'too old' in rig.init(stamp=time_message(rig.stamp - 10**10)).message
    assert 'later than' in rig.init(stamp=time_message(rig.stamp + 10**10)).message
    assert rig.init(stamp=time_message(rig.stamp - 14 * FRAME_PERIOD)).success
    assert centre_error(box_of(rig.show(images[-1], 1)[0].box), boxes[-1]) < 3


def test_the_initial_box_is_used_again_when_time_jumps_back(rig):
    rig.add_tracker(initial_box=[int(value) for value in START])
    ids = []
    for _ in range(2):
        results = [rig.show(image, 1)[0] for image in drift(10, step=(5, 0))[0]]
        assert box_of(results[0].box) == START
        ids += {one.id for one in results}
        rig.stamp -= 10 * FRAME_PERIOD
    assert ids == [1, 2]


@pytest.mark.parametrize('back', [FRAME_PERIOD, FRAME_PERIOD + 5_000_000, 10 * FRAME_PERIOD, None])
def test_a_repeated_early_or_zero_stamp_is_no_loop(rig, back):
    rig.add_tracker(initial_box=str(START))
    images, boxes = drift(40, step=(3, 0))
    for index, image in enumerate(images):
        resume = rig.stamp + FRAME_PERIOD
        if index == 30:
            rig.stamp = rig.stamp - back if back else -FRAME_PERIOD
        rig.show(image, 1)
        rig.stamp = resume
    assert {one.id for one in rig.results} == {1}
    assert centre_error(box_of(rig.results[-1].box), boxes[-1]) < 2


def test_every_image_has_an_array_and_a_repeated_one_teaches_nothing(rig):
    rig.add_tracker()
    rig.show(picture())
    assert [(one.header, one.objects, one.chosen_id) for one in rig.arrays] == [(rig.last_header, [], 0)]
    rig.init()
    rig.init(keep_others=True)
    rig.stamp -= FRAME_PERIOD
    results = rig.show(picture(), 2)
    rig.settle()
    assert (rig.arrays[-1].objects, rig.arrays[-1].chosen_id, rig.arrays[-1].identical_image) == (results, 1, True)
    assert [one.learning_state.updates for one in results] == [1, 1]


def test_the_history_counts_the_bytes_of_16_bit_frames(rig):
    rig.add(TrackerNode, compressed=True, history_megabytes=1)
    rig.open_camera(kind=CompressedImage, topic='image/compressed')
    for _ in range(4):  # Two fit in a megabyte.
        rig.show(CompressedImage(format='png', data=cv2.imencode('.png', picture().astype('u2') * 200)[1].tobytes()))
    assert 'too old' in rig.init(stamp=time_message(rig.stamp - 2 * FRAME_PERIOD)).message
    assert rig.init(stamp=time_message(rig.stamp - FRAME_PERIOD)).success


def test_hears_cameras_that_come_and_go_with_either_reliability(rig):
    rig.add_tracker(image_timeout=0.5)
    alive = rig.collect(Bool, 'tracker/camera_alive', LATCHED)
    rig.start_target()
    for qos in (qos_profile_sensor_data, 5):
        rig.node.destroy_publisher(rig.camera)
        assert rig.wait(lambda: alive and not alive[-1].data, 5)
        rig.open_camera(qos)
        rig.settle(0.5)
        assert rig.show(picture(), 1)[0].state == State.TRACKING
        assert rig.wait(lambda: alive[-1].data, 5)
        (subscription,) = rig.node.get_subscriptions_info_by_topic(rig.camera.topic_name)
        assert subscription.qos_profile.reliability == rig.camera.qos_profile.reliability


def test_takes_compressed_images(rig):
    rig.add(TrackerNode, compressed=True)
    rig.open_camera(kind=CompressedImage, topic='image/compressed')
    images, boxes = drift(3)
    rig.start_target(image_message(images[0], Header(), compressed=True))
    assert rig.show(CompressedImage(format='jpeg', data=b'junk')) == []
    (result,) = rig.show(CompressedImage(format='png', data=cv2.imencode('.png', images[2])[1].tobytes()), 1)
    assert centre_error(box_of(result.box), boxes[2]) < 2


def test_silence_is_explained(rig, capfd):
    other = rig.node.create_publisher(Image, 'front/image_raw', 1)
    rig.add(TrackerNode, image_timeout=0.1)
    rig.settle(0.6)
    warning = capfd.readouterr().err
    assert f'no images on {rig.namespace}/image' in warning
    assert '0 publishers' in warning
    assert other.topic_name in warning


def test_annotated_images_and_diagnostics(rig):
    rig.add_tracker()
    rig.start_target()
    annotated, reports = rig.collect(Image, 'tracker/image_annotated'), rig.collect(DiagnosticArray, '/diagnostics')
    assert rig.wait(lambda: rig.show(picture(), 1) and annotated and reports, 5)
    drawn = ImageDecoder().decode(annotated[0]).to_array()
    assert (drawn[100, 100] != picture()[100, 100]).any()
    assert (drawn[200:] == picture()[200:]).all()
    keys = {pair.key for status in reports[-1].status for pair in status.values}
    assert {'rate (Hz)', 'frame age (s)', 'skipped frames', 'updates'} <= keys


def test_a_burst_is_skipped_to_its_newest_frame(rig):
    rig.add_tracker()
    rig.start_target()
    for _ in range(4):
        rig.camera.publish(image_message(picture(), rig.header()))
    rig.show(picture(), 1)
    assert len(rig.results) <= 2


def test_parameters_are_checked_and_live_ones_apply(rig):
    rig.add_tracker(tracker='kcf', **{'kcf.window': 3})
    rig.start_target()
    assert not rig.set('kcf.learning_rate', 7.0).successful
    assert 'clean up' in rig.set('kcf.cells', 20).reason
    assert rig.show(picture(), 1)[0].state == State.TRACKING
    assert rig.set('kcf.learn_threshold', 1).successful
    assert rig.show(cv2.blur(picture(), (15, 15)), 1)[0].state == State.UNCERTAIN


def test_a_thousand_initialisations_each_get_a_new_id(rig):
    rig.add_tracker()
    first = rig.start_target()
    answers = [rig.init(START.scaled(0.3 + index % 17 / 10, 0.3 + index % 13 / 10)) for index in range(1000)]
    assert [answer.id for answer in answers] == list(range(first + 1, first + 1001))
    assert [(one.id, one.state) for one in rig.show(picture(), 1)] == [(first + 1000, State.TRACKING)]


def test_a_change_of_resolution_rescales_the_box(rig):
    rig.add_tracker()
    rig.start_target()
    (result,) = rig.show(picture().repeat(2, 0).repeat(2, 1), 1)
    assert (result.image_width, result.box.x, result.box.width) == pytest.approx((640, 200, 96), abs=3)
