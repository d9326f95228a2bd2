import pytest

from footage import START, centre_error, drift, follow, picture
from visual_trackers import TRACKER_NAMES, ParameterError, State, paper_parameters
from visual_trackers.cli.main import main

METHODS = [name for name in TRACKER_NAMES if name != 'fusion']


@pytest.mark.parametrize('name', METHODS)
def test_a_paper_configuration_follows_a_drifting_target(name):
    images, boxes = drift(25)
    last = follow(name, images, START, **paper_parameters(name))[-1].box
    assert centre_error(last, boxes[-1]) < 8
    assert name == 'tld' or last[2:] == pytest.approx(START[2:])


@pytest.mark.parametrize('name', [name for name in METHODS if name != 'tld'])
def test_the_papers_of_the_local_trackers_never_report_a_loss(name):
    images = [picture(), picture(), *[picture(None)] * 5, *[picture() * 0] * 5]
    assert {one.state for one in follow(name, images, START, **paper_parameters(name))} == {State.TRACKING}


def test_the_published_tld_takes_its_size_from_the_flow():
    boxes = [START.scaled(1.02**step, 1.02**step) for step in range(20)]
    last = follow('tld', list(map(picture, boxes)), START, **paper_parameters('tld'))[-1].box
    assert last.side == pytest.approx(boxes[-1].side, rel=0.1)


def test_the_command_line_names_a_paper_configuration(capsys):
    assert main(['evaluate', 'scene', '--frames', '5', '--tracker', 'kcf:paper,window=3']) == 0
    assert 'kcf:paper,window=3' in capsys.readouterr().out
    with pytest.raises(ParameterError, match='no paper'):
        paper_parameters('fusion')
