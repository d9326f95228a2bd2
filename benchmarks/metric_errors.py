"""SRML's metric beside scikit-learn's full-rank NCA: 3-nearest-neighbour errors on the held-out half, over 5 splits."""

import numpy as np
from sklearn.datasets import load_digits, load_wine
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier, NeighborhoodComponentsAnalysis
from sklearn.preprocessing import StandardScaler

from harness import begin
from visual_trackers.cli.console import print_table
from visual_trackers.learning.metric import OBJECTIVES, learn_metric


def main() -> None:
    """Print the dimensions and the error of each."""
    begin(__doc__, needs_data=False).parse_args()
    table = [['data', 'metric', 'dimensions', 'error']]
    for data, load in (('wine', load_wine), ('digits', load_digits)):
        (samples, labels), scores = load(return_X_y=True), []
        for seed in range(5):
            train, test, known, unknown = train_test_split(samples, labels, train_size=0.5, random_state=seed)
            train, test = map(StandardScaler().fit(train).transform, (train, test))
            learned = [learn_metric(train, known, objective) for objective in OBJECTIVES]
            for rows in (NeighborhoodComponentsAnalysis().fit(train, known).components_, *learned):
                right = KNeighborsClassifier(3).fit(train @ rows.T, known).score(test @ rows.T, unknown)
                scores.append((len(rows), 1 - right))
        for name, (order, error) in zip(('scikit-learn', *OBJECTIVES), np.reshape(scores, (5, -1, 2)).mean(axis=0)):
            table.append([data, name, f'{order:.1f}', f'{error:.1%}'])
    print_table(table)


if __name__ == '__main__':
    main()
