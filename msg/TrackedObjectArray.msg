# Every target on one image. There is one for each processed image, also when there is no target.

std_msgs/Header header  # The image's own.
TrackedObject[] objects
uint64 run              # Random, and new for each start of the node. An id names one target only within a run.
uint32 chosen_id        # The target that a person or a planner chose last, even if it has been cleared. 0: none yet.
bool identical_image    # The pixels are exactly those of the previous image.
