"""A private X server, and a pointer on it."""

import os
import shutil
import subprocess
import time
from contextlib import contextmanager

import cv2
import pytest

HEADLESS = any('GUI:' in line and 'NONE' in line for line in cv2.getBuildInformation().splitlines())
needs_screen = pytest.mark.skipif(
    HEADLESS or not all(map(shutil.which, ('Xvfb', 'xdotool'))), reason='Xvfb, xdotool or a desktop OpenCV is absent'
)


class Screen:
    def __init__(self, display):
        self.environment = {**os.environ, 'DISPLAY': f':{display}'}

    def act(self, *words):
        output = subprocess.check_output(['xdotool', *map(str, words)], env=self.environment, text=True, timeout=100)
        time.sleep(0.2)
        return output

    def window(self, title):
        found = self.act('search', '--sync', '--onlyvisible', '--name', title).split()[-1]
        time.sleep(1)
        self.act('windowfocus', found)
        return found

    def drag(self, window, start, end):
        for place, button in ((start, 'mousedown'), (end, 'mouseup')):
            self.act('mousemove', '--window', window, *place)
            self.act(button, 1)


@contextmanager
def private_screen():
    command = ['timeout', '200', 'Xvfb', '-displayfd', '1', '-nolisten', 'tcp']
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield Screen(server.stdout.readline().strip())
        finally:
            server.terminate()
