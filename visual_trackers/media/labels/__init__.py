"""Ground truth and other trackers' results, with one reader for each layout."""
