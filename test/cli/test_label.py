import subprocess
import sys

import pytest

from screen import needs_screen, private_screen
from visual_trackers.media.labels.mot import read_detections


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
            return [one for found in read_detections(out).values() for one in found] if out.exists() else []

        # A window that has only just opened can miss input, so each step is repeated until it shows in the file.
        try:
            assert any(label_frame(1, (20, 20), (50, 70)) for _ in range(4))
            assert any(label_frame(3, (90, 80), (60, 50))[-1].label == 'vehicle' for _ in range(4))
            screen.act('key', 'Escape')
            assert labeller.wait(20) == 0
        finally:
            labeller.kill()
    (first,), *_, (last,) = read_detections(out).values()
    assert first.label == 'pedestrian'
    assert [*first.box, *last.box] == pytest.approx([20, 20, 30, 50, 60, 50, 30, 30], abs=2)
