"""Plot the errors of P-N learning with simulated experts, beside what the error model predicts."""

from pathlib import Path

import numpy as np

from harness import begin
from visual_trackers.evaluation.pn_experiment import simulated_errors
from visual_trackers.learning.pn import ExpertQuality, error_matrix
from visual_trackers.viz.plots import new_figure, png

ROUNDS = 12


def main() -> None:
    """Write the plot."""
    parser = begin(__doc__, needs_data=False)
    parser.add_argument('out', type=Path, help='a PNG file')
    figure, (axes,) = new_figure(7, 4)
    for colour, level in enumerate((0.45, 0.5, 0.55, 0.7, 0.9)):
        quality = ExpertQuality(level, level)
        errors, matrix = simulated_errors(quality, quality, ROUNDS, seed=0), error_matrix(quality, quality)
        predicted = [(np.linalg.matrix_power(matrix, done) @ errors[0]).sum() for done in range(ROUNDS + 1)]
        label = f'precision = recall = {level}: eigenvalue {np.abs(np.linalg.eigvals(matrix)).max():.2f}'
        axes.plot(predicted, color=f'C{colour}', label=label)
        axes.plot(errors.sum(axis=1), 'o', color=f'C{colour}', markersize=4)
    axes.set(xlabel='round', ylabel='wrong labels of 200,000', title='Dots: simulated. Lines: predicted.')
    axes.legend(fontsize=8)
    parser.parse_args().out.write_bytes(png(figure))


if __name__ == '__main__':
    main()
