std_msgs/Header header  # The image's own.
Detection[] detections  # Best first.
LearningState learning_state
