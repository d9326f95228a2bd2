# Pixels: the 0-based top-left corner and the size.
float32 x
float32 y
float32 width
float32 height
