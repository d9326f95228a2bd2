std_msgs/Header header  # The image's own.
uint32 id               # Of the target.
float32 range           # Metres from the camera, filtered.
