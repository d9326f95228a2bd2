"""The simulated robot's camera and parameters. Launch files read this, so it imports nothing."""

RATE = 15
CAMERA_HEIGHT, PERSON_RADIUS = 1.0, 0.1
LOCATING = {'object_radius': PERSON_RADIUS, 'camera_height': CAMERA_HEIGHT}
STEERING = {
    'distance': 2.0,
    'drive_gain': 1.5,
    'max_speed': 1.3,
    'max_acceleration': 1.5,
    'max_turn_rate': 1.5,
    'scan_rate': 0.7,
}
