std_msgs/Header header  # Of the image on which the count last changed.
uint32 forward          # Crossings from left to right, as seen from the line's first point towards its second.
uint32 backward
