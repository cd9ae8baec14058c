"""The changes of one location's level that lose least, at a price for budget."""

from typing import NamedTuple

import numpy as np

from ...compiled import compiled, inlined

GLANCE = 256  # locations in which a first move is looked for


class Moves(NamedTuple):
    where: np.ndarray
    to: np.ndarray
    """The new level."""
    extra: np.ndarray
    """The cost added. It is negative for a move down."""
    lost: np.ndarray
    """The value lost, once the extra cost is paid for."""


@compiled
def after_one_move(
    values: np.ndarray, costs: np.ndarray, levels: np.ndarray, price: float, slack: float
) -> float:
    """A loss that one move achieves. No worse move is worth a look."""
    own, gain = int(len(costs) > 1), 0.0
    for i in range(min(len(values), GLANCE)):
        at = levels[i]
        for j in range(at + 1, values.shape[1]):
            if costs[i * own, j] - costs[i * own, at] > slack:
                break
            gain = max(gain, values[i, j] - values[i, at])
    return price * slack - gain


@compiled
def least_harmful(
    values: np.ndarray, costs: np.ndarray, levels: np.ndarray, price: float, loss: float, keep: int
) -> tuple[Moves, float]:
    """The best `keep` moves of each size that lose under `loss`; and the least loss left out."""
    n, width = values.shape
    own = int(len(costs) > 1)
    # For each size of move d, a heap with its worst member on top. Only a move under `bar` enters.
    heap, owner = np.empty((2 * width, keep)), np.empty((2 * width, keep), np.int64)
    held, bar = np.zeros(2 * width, np.int64), np.full(2 * width, loss)
    for i in range(n):
        at = levels[i]
        now = values[i, at] - price * costs[i * own, at]
        for j in range(width):
            harm, d = now - (values[i, j] - price * costs[i * own, j]), j - at + width
            if harm < bar[d] and j != at:
                _push(heap, owner, held, d, max(harm, 0.0), i)
                if held[d] == keep and keep < n:
                    bar[d] = heap[d, 0] if heap[d, 0] > 0 else -np.inf

    total = held.sum()
    where, to = np.empty(total, np.int64), np.empty(total, np.int64)
    extra, lost = np.empty(total), np.empty(total)
    m, left_out = 0, np.inf
    for d in range(2 * width):
        left_out = min(left_out, max(bar[d], 0.0))
        for k in range(held[d]):
            i = owner[d, k]
            where[m], to[m], lost[m] = i, levels[i] + d - width, heap[d, k]
            extra[m] = costs[i * own, to[m]] - costs[i * own, levels[i]]
            m += 1
    return Moves(where, to, extra, lost), left_out


@inlined
def _push(
    heap: np.ndarray, owner: np.ndarray, held: np.ndarray, d: int, harm: float, i: int
) -> None:
    """Put location i's move into heap d. If that is full, its worst member makes way."""
    k, room = held[d], heap.shape[1]
    if k < room:
        held[d] += 1
        while k and heap[d, (k - 1) // 2] < harm:
            up = (k - 1) // 2
            heap[d, k], owner[d, k], k = heap[d, up], owner[d, up], up
    else:
        k = 0
        while 2 * k + 1 < room:
            child = 2 * k + 1
            if child + 1 < room and heap[d, child + 1] > heap[d, child]:
                child += 1
            if heap[d, child] <= harm:
                break
            heap[d, k], owner[d, k], k = heap[d, child], owner[d, child], child
    heap[d, k], owner[d, k] = harm, i
