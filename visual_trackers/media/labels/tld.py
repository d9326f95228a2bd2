"""TLD's gt.txt: the first and the last pixel of the box on every frame, counted from 1."""

import numpy as np

from visual_trackers.media.labels.labels import ONE_BASED, Labels, checked_boxes, frame_by_frame
from visual_trackers.media.labels.otb import four_columns
from visual_trackers.media.labels.tables import Table


def read_tld(table: Table) -> Labels:
    """Read the layout."""
    corners = four_columns(table)
    corners[(corners == 0).all(axis=1) | (corners == -1).all(axis=1)] = np.nan
    table.require(
        ~(corners[:, 2:] < corners[:, :2]).any(axis=1),
        "a gt.txt of four columns holds TLD's corners, and these are none: for sizes, add the header x,y,width,height",
    )
    corners[:, 2:] -= corners[:, :2] - 1
    return frame_by_frame(table, checked_boxes(table, corners) - ONE_BASED)
