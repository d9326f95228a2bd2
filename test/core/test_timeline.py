import pytest

from visual_trackers.core.timeline import Timeline

MILLISECOND = 10**6


def moments(stamps):
    timeline = Timeline()
    return [timeline.place(stamp * MILLISECOND, index * 100 * MILLISECOND) for index, stamp in enumerate(stamps)]


@pytest.mark.parametrize(
    ('stamps', 'times', 'rewound'),
    [
        ([5000, 5030, 5025, 5090], [0, 30, 30, 90], []),
        ([0, 0, 0], [0, 100, 200], []),
        ([5000, 5030, 0, 5200], [0, 30, 130, 300], []),
        ([5000, 5000, 5000, 5000, 5000], [0, 0, 0, 100, 200], []),
        ([5000, 9000, 7000, 7030], [0, 4000, 4100, 4130], []),
        ([5000, 9000, 5030, 5060], [0, 4000, 4100, 4130], [2]),
        ([0, 4000, 0, 30], [0, 4000, 4100, 4130], [2]),
    ],
    ids=['jitter', 'no stamps', 'one zero', 'stuck', 'clock set back', 'loop', 'loop from zero'],
)
def test_time_runs_on_and_only_a_return_to_the_start_is_a_loop(stamps, times, rewound):
    placed = moments(stamps)
    assert [(one.time - placed[0].time) // MILLISECOND for one in placed] == times
    assert [index for index, one in enumerate(placed) if one.rewound] == rewound
