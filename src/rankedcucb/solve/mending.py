"""Compiled searches over moves, each of which puts location `where[m]` at level `to[m]`.

`use` and `row` are those of `Limits`. `room` is what each sum has left, negative if it is over.
"""

import numpy as np

from ..compiled import compiled

MAX_MENDS = 40
MAX_TRIES = 4_000_000


@compiled
def _shift(room: np.ndarray, use: np.ndarray, row: np.ndarray, i: int, old: int, new: int) -> None:
    for c in range(row.shape[1]):
        room[row[i, c]] -= use[i, new, c] - use[i, old, c]


@compiled
def mend(
    levels: np.ndarray,
    where: np.ndarray,
    to: np.ndarray,
    values: np.ndarray,
    use: np.ndarray,
    row: np.ndarray,
    room: np.ndarray,
    fines: np.ndarray,
) -> None:
    """Keep making the move, or pair of moves, that most raises value less fines."""
    count, kinds = len(where), row.shape[1]
    gain, takes = np.empty(count), np.empty((count, kinds))
    rows, after = row[where], room.copy()
    for _ in range(MAX_MENDS):
        for m in range(count):
            i = where[m]
            gain[m] = values[i, to[m]] - values[i, levels[i]]
            for c in range(kinds):
                takes[m, c] = use[i, to[m], c] - use[i, levels[i], c]
        best, first, second = 1e-12 * np.abs(gain).sum(), -1, -1
        for a in range(count):
            alone = gain[a]
            for c in range(kinds):
                k = rows[a, c]
                after[k] = room[k] - takes[a, c]
                alone += fines[k] * (min(after[k], 0.0) - min(room[k], 0.0))
            if alone > best:
                best, first, second = alone, a, -1
            for b in range(a):
                both = alone + gain[b]
                for c in range(kinds):
                    k = rows[b, c]
                    both += fines[k] * (min(after[k] - takes[b, c], 0.0) - min(after[k], 0.0))
                if both > best and where[a] != where[b]:
                    best, first, second = both, a, b
            for c in range(kinds):
                after[rows[a, c]] = room[rows[a, c]]
        if first < 0:
            return
        for m in (first, second):
            if m >= 0:
                i = where[m]
                _shift(room, use, row, i, levels[i], to[m])
                _shift(after, use, row, i, levels[i], to[m])
                levels[i] = to[m]


@compiled
def exhaust(
    levels: np.ndarray,
    where: np.ndarray,
    to: np.ndarray,
    harm: np.ndarray,
    use: np.ndarray,
    row: np.ndarray,
    room: np.ndarray,
    prices: np.ndarray,
    loss: float,
) -> tuple[np.ndarray, bool]:
    """The plan with the least loss under `loss`, and whether all sets of moves were tried.

    A plan's loss is its moves' `harm`, which is sorted, plus the price of the room it leaves.
    """
    best, trial, sums = levels.copy(), levels.copy(), len(room)
    deepest = min(len(levels), 64)
    made, harms = np.empty(deepest, np.int64), np.zeros(deepest + 1)
    rooms = np.empty((deepest + 1, sums))
    for k in range(sums):
        rooms[0, k] = room[k]
    depth, m, fresh = 0, 0, True
    for _ in range(MAX_TRIES // (1 + sums // 8)):
        if fresh:
            total, fresh = harms[depth], False
            for k in range(sums):
                total += prices[k] * rooms[depth, k] if rooms[depth, k] >= 0 else np.inf
            if total < loss:
                loss, best = total, trial.copy()
        if m < len(where) and harms[depth] + harm[m] < loss and depth < len(levels):
            if depth == deepest:
                break
            i = where[m]
            if trial[i] == levels[i]:
                for k in range(sums):
                    rooms[depth + 1, k] = rooms[depth, k]
                _shift(rooms[depth + 1], use, row, i, levels[i], to[m])
                trial[i], made[depth], harms[depth + 1] = to[m], m, harms[depth] + harm[m]
                depth, fresh = depth + 1, True
        elif depth:
            depth -= 1
            m = made[depth]
            trial[where[m]] = levels[where[m]]
        else:
            return best, True
        m += 1
    return best, False
