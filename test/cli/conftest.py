import cv2
import pytest

from footage import drift
from visual_trackers.cli.main import main


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Run the command line in a scratch folder, and return its status, output and errors."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv('DISPLAY', raising=False)
    monkeypatch.delenv('WAYLAND_DISPLAY', raising=False)

    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def make_sequence(tmp_path):
    """Write a sequence in OTB's layout."""

    def make(name, count=12):
        folder = tmp_path / name
        (folder / 'img').mkdir(parents=True)
        images, boxes = drift(count)
        for index, image in enumerate(images):
            cv2.imwrite(str(folder / 'img' / f'{index}.png'), image)
        (folder / 'groundtruth_rect.txt').write_text(''.join(f'{box.moved(1, 1)}\n' for box in boxes))
        return folder

    return make
