bool learning      # The model learned from this frame.
uint32 updates     # Frames that it has learned from, the first included.
uint32 positives   # Samples of the target that it holds.
uint32 negatives   # Samples of the background that it holds.
Detail[] details
