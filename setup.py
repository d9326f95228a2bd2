"""Lets pip install the Python API and the command line, with no ROS. The metadata is in setup.cfg."""

from setuptools import find_packages, setup

# The message definitions come along, so that bags can be written and read without ROS.
setup(
    packages=[*find_packages(include=['visual_trackers*']), 'visual_trackers.definitions'],
    package_dir={'visual_trackers.definitions': 'msg'},
)
