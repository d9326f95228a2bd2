import numpy as np
import pytest

from footage import START, centre_error, picture
from visual_trackers import Box
from visual_trackers.core.frame import as_frame
from visual_trackers.features.cells import describe_cells
from visual_trackers.learning.colour_model import ColourModel, colour_bins
from visual_trackers.trackers.parts.aligner import Aligner
from visual_trackers.trackers.parts.candidates import CandidateGrid
from visual_trackers.trackers.parts.likeness import Likeness
from visual_trackers.trackers.parts.size_filter import SizeFilter

FIRST = as_frame(picture())


@pytest.mark.parametrize('zoom', [0.85, 0.93, 1, 1.08, 1.2])
def test_the_size_filter_finds_a_zoom(zoom):
    sizes, box, truth = SizeFilter(FIRST, START, 1.12), START, START.scaled(zoom, zoom)
    for _ in range(3):
        box = sizes.resize(as_frame(picture(truth)), box, rate=0)
    assert (box.side, *box.centre) == pytest.approx((truth.side, *truth.centre), rel=0.03)


@pytest.mark.parametrize('shift', [(0, 0), (0.4, -0.3), (-1.5, 1.2), (14.5, 9.25)])
def test_the_aligner_places_a_coarse_match_to_a_fraction_of_a_pixel(shift):
    truth = START.moved(*shift)
    assert centre_error(Aligner(FIRST, START).align(as_frame(picture(truth)), truth.moved(1.5, -1)), truth) < 0.4


def test_the_aligner_leaves_a_box_on_other_pixels_alone():
    coarse = START.moved(2, 1)
    assert centre_error(Aligner(FIRST, START).align(as_frame(picture(None)), coarse), coarse) < 0.3


def test_likeness_survives_a_change_of_light_but_not_a_cut():
    likeness = Likeness(FIRST, START)
    assert likeness.measure(as_frame(picture() // 2), START) > 0.95
    assert likeness.measure(as_frame(picture(None)), START) < 0.4


def test_the_colour_model_favours_what_only_the_target_shows():
    colours = np.full((3, 40, 40), 200, np.float32)
    colours[0, 12:28, 12:20] = 20
    model, bins = ColourModel(8, 8), colour_bins(colours)
    model.learn(bins, 0.0, 0.0, 1.0, np.zeros((20, 20), np.float32), 0.0)
    own, shared = model.likelihood(bins)[20, [15, 24]]
    assert (own, shared) == pytest.approx((1, 0.5 / (0.5 + 1.2)), abs=0.02)
    assert model.likelihood(colour_bins(colours * 0)) == pytest.approx(0.24)


@pytest.mark.parametrize('shift', [(0, 0), (13, -7), (-20, 18)])
def test_the_candidate_grid_finds_a_shift_and_keeps_distractors_off_the_target(shift):
    grid, truth = CandidateGrid(START, 0.8), START.moved(*shift)
    before, after = (grid.vectors(describe_cells(grid.pixels(one, START))) for one in (FIRST, as_frame(picture(truth))))
    assert centre_error(grid.best(after @ before[grid.centre], 0.0, START)[1], truth) < 2.5
    places = np.array([divmod(index, grid.side) for index in grid.distractors(before @ before[grid.centre], 5)])
    windows = [Box(x, y, grid.columns, grid.rows) for y, x in (places - grid.side // 2).tolist()]
    assert len(set(windows)) == 5
    assert max(map(Box(0, 0, grid.columns, grid.rows).iou, windows)) < 0.41
