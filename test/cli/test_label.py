import subprocess
import sys

import pytest

from bags import write_bag
from footage import START, picture
from screen import needs_screen, private_screen
from visual_trackers.media.labels.reading import by_frame, read_labels, read_objects
from visual_trackers.viz.overlay import with_hint


@needs_screen
def test_dragged_boxes_are_saved_with_their_classes(street, tmp_path):
    out = tmp_path / 'seed.txt'
    command = [sys.executable, '-m', 'visual_trackers.cli.main', 'label', street / 'frames', '--out', out]
    with private_screen() as screen, subprocess.Popen(command, cwd=tmp_path, env=screen.environment) as labeller:
        window = screen.window('visual_trackers')

        def label_frame(key, start, end):
            screen.act('key', key)
            screen.drag(window, start, end)
            screen.act('key', 'space')
            return [one for found in by_frame(read_objects(out)).values() for one in found] if out.exists() else []

        # A window that has only just opened can miss input, so each step is repeated until it shows in the file.
        try:
            assert any(label_frame(1, (20, 20), (50, 70)) for _ in range(4))
            assert any(label_frame(3, (90, 80), (60, 50))[-1].label == 'vehicle' for _ in range(4))
            screen.act('key', 'Escape')
            assert labeller.wait(20) == 0
        finally:
            labeller.kill()
    (first,), *_, (last,) = by_frame(read_objects(out)).values()
    assert first.label == 'pedestrian'
    assert [*first.box, *last.box] == pytest.approx([20, 20, 30, 50, 60, 50, 30, 30], abs=2)


@needs_screen
def test_a_target_labelled_in_a_bag_can_be_evaluated(command, tmp_path):
    boxes = [START, START, None, START]
    write_bag(tmp_path / 'run', [picture(box) for box in boxes for _ in range(5)])
    program = [sys.executable, '-m', 'visual_trackers.cli.main', 'label', 'run', '--every', '5']
    with private_screen() as screen, subprocess.Popen(program, cwd=tmp_path, env=screen.environment) as labeller:
        try:
            window = screen.window('visual_trackers')
            for box in boxes:
                if box:
                    screen.drag(window, (10, 10), (30, 30))
                    screen.drag(window, (100, 80), (148, 120))
                screen.act('key', 'space' if box else 'a')
            assert labeller.wait(20) == 0
        finally:
            labeller.kill()
    labels = read_labels(tmp_path / 'run.csv')['']
    assert [labels.box(row) for row in range(4)] == [box and pytest.approx(box, abs=2) for box in boxes]
    assert command('evaluate', 'run')[0] == 0


def test_the_help_is_wrapped_below_a_small_picture():
    shown = with_hint(picture(), 'Frame 100000: drag round every pedestrian. 1-9 class, U undo, Space next, Esc end')
    assert (shown.shape[1], (shown[:240] == picture()).all()) == (320, True)
    assert shown[240:, :-3].max() > 200 > shown[240:, -3:].max()
