"""From boxes to what a robot acts on: directions, distances, velocities and counts. Nothing here needs ROS."""
