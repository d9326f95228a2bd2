import subprocess
import sys

import pytest

from screen import needs_screen, private_screen
from visual_trackers.media.mot import read_detections


@needs_screen
def test_dragged_boxes_are_saved_with_their_classes(street, tmp_path):
    command = [sys.executable, '-m', 'visual_trackers.cli.main', 'label', street / 'frames', '--out', 'seed.txt']
    with private_screen() as screen, subprocess.Popen(command, cwd=tmp_path, env=screen.environment) as labeller:
        window = screen.window('visual_trackers')
        screen.drag(window, (20, 20), (50, 70))
        screen.drag(window, (100, 20), (150, 70))
        screen.act('key', '--delay', 200, 'u', 'space', '3')
        screen.drag(window, (90, 80), (60, 50))
        screen.act('key', 'Escape')
        assert labeller.wait(20) == 0
    (first,), (second,) = read_detections(tmp_path / 'seed.txt').values()
    assert (first.label, second.label) == ('pedestrian', 'vehicle')
    assert [*first.box, *second.box] == pytest.approx([20, 20, 30, 50, 60, 50, 30, 30], abs=2)
