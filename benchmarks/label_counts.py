"""Plot the AP of `two_view` against the number of labelled frames, with and without co-training."""

from pathlib import Path

import numpy as np

from detector_scores import score
from harness import begin
from scenes import SPLITS, StaticScene
from visual_trackers.viz.plots import new_figure, png

_COUNTS = (3, 9, 27, 81)
_DRAWS = 2


def main() -> None:
    """Draw a panel for each scene."""
    parser = begin(__doc__)
    parser.add_argument('out', type=Path, help='the PNG to write')
    options, (figure, panels) = parser.parse_args(), new_figure(8, 3, columns=len(SPLITS))
    for scene, axes in zip((StaticScene(options.data, name) for name in SPLITS), panels):
        means = []
        for count in _COUNTS:
            cases = ((split, scene.footage(split, draw, count)) for split in scene.splits for draw in range(_DRAWS))
            runs = [(score('two_view', scene, *one, rounds=0)[0], score('two_view', scene, *one)[0]) for one in cases]
            means.append(np.mean(runs, axis=0))
            print(scene.name, count, means[-1].round(3), flush=True)
        axes.plot(_COUNTS, means, 'o-', label=('labels alone', 'co-trained'))
        axes.set(title=scene.name, xscale='log', xlabel='labelled frames', ylabel='AP')
        axes.set_xticks(_COUNTS, map(str, _COUNTS))
        axes.minorticks_off()
    panels[0].legend()
    options.out.write_bytes(png(figure))


if __name__ == '__main__':
    main()
