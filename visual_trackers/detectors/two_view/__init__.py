"""Two boosted window detectors that co-train (Levin, Viola, Freund: ICCV 2003)."""
