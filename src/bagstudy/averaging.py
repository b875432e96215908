"""A bag's prediction as its members are added one by one: their mean, or their majority vote."""

from collections.abc import Container, Iterable, Iterator

import numpy as np


def growing_bag(
    members: Iterable[np.ndarray],
    counted: Iterable[np.ndarray],
    sizes: Container[int],
    class_shares: np.ndarray | None = None,
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """At each of the bag's `sizes`, each row's prediction and the number of members behind it.

    `counted` says for which rows each member counts. For out-of-bag predictions, those are the rows that it
    did not draw. A row without any member gets 0. With `class_shares`, the members predict classes and
    vote, and a tie goes to the class with the larger share.
    """
    for size, (predicted, counts) in enumerate(zip(members, counted, strict=True), start=1):
        if size == 1:
            rows, behind = np.arange(len(predicted)), np.zeros(len(predicted), np.int64)
            tally = np.outer([0.0] if class_shares is None else class_shares / 2, np.ones(len(rows)))
        behind += counts
        if class_shares is None:
            tally[0] += predicted * counts
        else:
            tally[predicted.astype(int), rows] += counts
        if size in sizes:
            bag = tally[0] / np.maximum(behind, 1) if class_shares is None else tally.argmax(0) * 1.0
            yield bag, behind.copy()
