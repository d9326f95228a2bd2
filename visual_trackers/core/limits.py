"""Sizes past which input is refused, all set well above real use."""

MAX_IMAGE_SIDE = 8192
MAX_TARGETS = 64
MAX_BOX_TO_IMAGE_RATIO = 4
MAX_TEXT_FILE_BYTES = 256 * 2**20
MAX_MODEL_BYTES = 256 * 2**20
MAX_DETECTIONS = 10_000
