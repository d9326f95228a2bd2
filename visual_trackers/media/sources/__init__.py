"""Videos, picture folders, bags and the built-in scene, as streams of frames."""
