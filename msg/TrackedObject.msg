# One target on one image.

uint8 LOST=0       # Not in view, as far as the tracker can tell. Do not act on the box.
uint8 UNCERTAIN=1  # Still followed, but not learned from.
uint8 TRACKING=2

std_msgs/Header header   # The image's own.
uint32 id                # Counts up from 1, and is never reused by a running node.
string label             # As given to InitTarget.
uint32 target_count      # How many targets, and so how many of these messages, this image has.
string tracker           # The method's name.
uint8 state
Box box                  # The last one seen while LOST.
float32 confidence       # 0 to 1.
float32 velocity_x       # Of the box's centre, in pixels per second of image time. 0 while LOST.
float32 velocity_y
uint32 image_width
uint32 image_height
LearningState learning_state
float32 processing_time  # Seconds that this target's update took.
