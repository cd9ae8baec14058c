"""The compiled core of the router: the best walk between two points, and annealing over those.

Compiled functions may call only those of their own file, so all of them are here. Indexes in the
hot loops are unsigned, as Numba tests any other for being negative, which is much slower.
"""

import math
from typing import NamedTuple

import numpy as np

from ..compiled import compiled, inlined

FAR = 1e30
LONGEST_STRETCH = 22  # moves. A patrol with no more is mostly walked afresh, whole.
MOST_PIECES = 3  # patrols that are taken apart together
TICKS = 40  # into which a walk's time is divided, but for the limits of `Ground.tick`
HOPEFUL = 0.25  # the chance that a search sees past thresholds, going by the curves' hull
NOISE = 0.25  # by which values may be shaken, so that a search does not repeat itself
WILD = 0.05  # the chance of far more noise than that


class Ground(NamedTuple):
    """Moves, sorted by their start."""

    first: np.ndarray
    """(points + 1,): where each point's moves begin."""
    place: np.ndarray
    """(points,): the location that each is in."""
    start: np.ndarray
    end: np.ndarray
    minutes: np.ndarray
    places: np.ndarray
    """(moves, 2): the locations at its two ends."""
    steps: np.ndarray
    """(moves, 2): the effort at each, in steps."""
    once: np.ndarray
    """(moves,): 1 if a patrol may take it only once, and else 0."""
    arriving_first: np.ndarray
    arriving: np.ndarray
    """The moves again, sorted by their end."""
    tick: float
    """The longest time within which two walks to one point are rivals."""


class Patrols(NamedTuple):
    home: np.ndarray
    limit: np.ndarray
    post: np.ndarray
    moves: np.ndarray
    """(patrols, the most moves)."""
    length: np.ndarray
    steps: np.ndarray
    """(locations,): the effort of them all."""


class Room(NamedTuple):
    """Scratch space for one thread. A label is a walk: its last move, and the label before."""

    to_goal: np.ndarray
    slot: np.ndarray
    near: np.ndarray
    heap_time: np.ndarray
    heap_point: np.ndarray
    shake: np.ndarray
    value: np.ndarray
    time: np.ndarray
    move: np.ndarray
    parent: np.ndarray
    following: np.ndarray
    """The next label of the same tick."""
    own: np.ndarray
    taken: np.ndarray
    """The effort of the walk in hand, and the moves that it may not take again."""
    walk: np.ndarray
    luck: np.ndarray


def room_for(ground: Ground, patrols: Patrols, labels: int, seed: int) -> Room:
    points, moves = len(ground.first) - 1, len(ground.end) + 1
    return Room(
        to_goal=np.full(points, FAR),
        slot=np.zeros(points, np.int32),
        near=np.empty(points, np.uint32),
        heap_time=np.empty(moves),
        heap_point=np.empty(moves, np.uint32),
        shake=np.ones(len(patrols.steps)),
        value=np.empty(labels),
        time=np.empty(labels),
        move=np.empty(labels, np.uint32),
        parent=np.empty(labels, np.int32),
        following=np.empty(labels, np.int32),
        own=np.zeros(len(patrols.steps)),
        taken=np.zeros(moves, np.int8),
        walk=np.empty(patrols.moves.shape[1], np.int32),
        luck=np.array([seed | 1], np.uint64),
    )


@inlined
def _random(luck: np.ndarray) -> float:
    """From 0 to 1, by xorshift*."""
    x = luck[0]
    x ^= x >> np.uint64(12)
    x ^= x << np.uint64(25)
    x ^= x >> np.uint64(27)
    luck[0] = x
    return float((x * np.uint64(0x2545F4914F6CDD1D)) >> np.uint64(11)) / 2.0**53


@inlined
def _worth(values: np.ndarray, place: int, steps: float) -> float:
    """Straight between levels. The last column of `values` repeats the one before it."""
    level = np.uint32(min(int(steps), values.shape[1] - 2))
    low = values[place, level]
    return low + (values[place, np.uint32(level + 1)] - low) * (steps - level)


@inlined
def _added(values: np.ndarray, place: int, had: float, more: float) -> float:
    return _worth(values, place, had + more) - _worth(values, place, had)


@inlined
def _push(times: np.ndarray, points: np.ndarray, size: int, time: float, point: int) -> None:
    """Add to a binary heap of that size, whose earliest time is first."""
    at = size
    while at and times[(at - 1) // 2] > time:
        above = (at - 1) // 2
        times[at], points[at] = times[above], points[above]
        at = above
    times[at], points[at] = time, point


@inlined
def _drop_first(times: np.ndarray, points: np.ndarray, size: int) -> None:
    """Leave a heap of that size, by moving its last entry down from the top."""
    at, last = 0, times[size]
    while 2 * at + 1 < size:
        child = 2 * at + 1
        if child + 1 < size and times[child + 1] < times[child]:
            child += 1
        if last <= times[child]:
            break
        times[at], points[at] = times[child], points[child]
        at = child
    times[at], points[at] = last, points[size]


@compiled
def times_to(ground: Ground, goal: int, limit: float, room: Room) -> int:
    """Dijkstra's, backwards. Fills `to_goal`, lists the points in reach in `near`, and counts them.

    The caller puts `FAR` back.
    """
    to_goal, times, points = room.to_goal, room.heap_time, room.heap_point
    first, arriving = ground.arriving_first, ground.arriving
    start, minutes = ground.start, ground.minutes
    to_goal[goal], times[0], points[0] = 0.0, 0.0, goal
    size, count = 1, 0
    while size:
        time, point = times[0], points[0]
        size -= 1
        _drop_first(times, points, size)
        if time > to_goal[point]:
            continue
        room.near[count], room.slot[point] = point, count
        count += 1
        for k in range(first[point], first[point + 1]):
            other, sooner = start[arriving[k]], time + minutes[arriving[k]]
            if sooner <= limit and sooner < to_goal[other]:
                to_goal[other] = sooner
                _push(times, points, size, sooner, other)
                size += 1
    return count


@compiled
def best_walk(
    ground: Ground,
    values: np.ndarray,
    steps: np.ndarray,
    origin: int,
    goal: int,
    limit: float,
    price: float,
    noise: float,
    room: Room,
) -> tuple[int, int]:
    """The walk that adds most to the effort `steps`, less `price` for each minute.

    One walk is kept for each point and tick, and each move is valued given that walk's own earlier
    effort. Returns how many moves it has put in `room.walk`, or -1 if there is no way; and the
    work.
    """
    first, end, minutes = ground.first, ground.end, ground.minutes
    places, effort, own, taken = ground.places, ground.steps, room.own, room.taken
    to_goal, slot, shake, following = room.to_goal, room.slot, room.shake, room.following
    value, time, move, parent = room.value, room.time, room.move, room.parent
    count = times_to(ground, goal, limit, room)
    _shake(ground, count, noise, room)
    tick = min(limit / TICKS, ground.tick) * (1 + noise * 2 * _random(room.luck))
    ticks = min(int(limit / max(tick, 1e-9)) + 1, len(value) // count - 1)
    per_minute, heads = ticks / (limit + 1e-6), np.full(ticks + 1, -1, np.int32)
    value[: (ticks + 1) * count] = -FAR

    best, most, work = -1, -FAR, count
    if to_goal[origin] <= limit:
        heads[0] = label = slot[origin]
        value[label], time[label], parent[label], following[label] = 0.0, 0.0, -1, -1
    for now in range(ticks + 1):
        label = heads[now]
        while label >= 0:
            point = room.near[label - now * count]
            if point == goal and value[label] + price * time[label] > most + 1e-12:
                best, most = label, value[label] + price * time[label]
            work += _lay_out(label, ground, room)
            elapsed, so_far, here = time[label], value[label], ground.place[point]
            had_here = steps[here] + own[here]
            worth_here = _worth(values, here, had_here)
            for m in range(first[point], first[point + 1]):
                arrival = elapsed + minutes[m]
                later = max(int(arrival * per_minute), now + 1)
                if arrival + to_goal[end[m]] > limit or later > ticks or taken[m]:
                    continue
                there, had = places[m, 1], had_here + effort[m, 0]
                gain = shake[here] * (_worth(values, here, had) - worth_here)
                had = had if there == here else steps[there] + own[there]
                gain += shake[there] * _added(values, there, had, effort[m, 1])
                if noise > NOISE:  # So that any walk at all may come up.
                    gain *= 1 + noise * (2 * _random(room.luck) - 1)
                total = so_far + gain - price * minutes[m]
                rival = np.uint32(later * count + slot[end[m]])
                if total > value[rival]:
                    if value[rival] == -FAR:
                        following[rival], heads[later] = heads[later], rival
                    value[rival], time[rival], move[rival], parent[rival] = total, arrival, m, label
                work += 3
            _clear_away(label, ground, room)
            label = following[label]

    for k in range(count):
        to_goal[room.near[k]] = FAR
    return _trace(best, room), work


@inlined
def _lay_out(label: int, ground: Ground, room: Room) -> int:
    """Make a label's walk the one in hand. Returns its length."""
    length, at = 0, np.uint32(label)
    while room.parent[at] >= 0:
        m = room.move[at]
        room.own[ground.places[m, 0]] += ground.steps[m, 0]
        room.own[ground.places[m, 1]] += ground.steps[m, 1]
        room.taken[m] = ground.once[m]
        at, length = np.uint32(room.parent[at]), length + 1
    return length


@inlined
def _clear_away(label: int, ground: Ground, room: Room) -> None:
    at = np.uint32(label)
    while room.parent[at] >= 0:
        m = room.move[at]
        room.own[ground.places[m, 0]] = room.own[ground.places[m, 1]] = 0.0
        room.taken[m] = 0
        at = np.uint32(room.parent[at])


@inlined
def _shake(ground: Ground, count: int, noise: float, room: Room) -> None:
    """Draw a factor on the value of each location that is in reach."""
    first, near, place, shake, luck = ground.first, room.near, ground.place, room.shake, room.luck
    for k in range(count):
        if first[near[k]] < first[near[k] + 1]:
            shake[place[near[k]]] = 1 + noise * (2 * _random(luck) - 1)


@inlined
def _trace(label: int, room: Room) -> int:
    """Put a label's moves in `room.walk`, and count them. -1, if there is none or no room."""
    if label < 0:
        return -1
    walk, move, parent, length = room.walk, room.move, room.parent, 0
    while parent[label] >= 0 and length < len(walk):
        walk[length], label, length = move[label], parent[label], length + 1
    walk[:length] = walk[:length][::-1].copy()
    return length if parent[label] < 0 else -1


@compiled
def add(
    ground: Ground, values: np.ndarray, steps: np.ndarray, moves: np.ndarray, sign: float
) -> float:
    """Put these moves' effort into `steps`, or take it out. Returns the change in worth."""
    gain = 0.0
    for m in moves:
        for side in range(2):
            place = ground.places[m, side]
            before = _worth(values, place, steps[place])
            steps[place] = max(steps[place] + sign * ground.steps[m, side], 0.0)
            gain += _worth(values, place, steps[place]) - before
    return gain


@compiled
def _minutes(ground: Ground, moves: np.ndarray) -> float:
    total = 0.0
    for m in moves:
        total += ground.minutes[m]
    return total


@compiled
def rewalk(
    ground: Ground,
    values: np.ndarray,
    guide: np.ndarray,
    patrols: Patrols,
    p: int,
    stretch: np.ndarray,
    share: float,
    price: float,
    noise: float,
    room: Room,
) -> tuple[float, int]:
    """Walk a stretch of patrol `p` afresh, in a `share` of the time that is free for it.

    The stretch is from one move to another, and its effort is already out. The search goes by the
    values `guide`. Returns the gain by `values`, and the work.
    """
    moves, length, a, b = patrols.moves[p], patrols.length[p], stretch[0], stretch[1]
    origin = ground.end[moves[a - 1]] if a else patrols.home[p]
    goal = ground.start[moves[b]] if b < length else patrols.home[p]
    free = patrols.limit[p] - _minutes(ground, moves[:a]) - _minutes(ground, moves[b:length])
    for k in range(length):
        if not a <= k < b:
            room.taken[moves[k]] = ground.once[moves[k]]
    found, work = best_walk(
        ground, guide, patrols.steps, origin, goal, free * share, price, noise, room
    )
    for k in range(length):
        room.taken[moves[k]] = 0
    if found >= 0 and length - (b - a) + found <= len(moves):
        patrols.length[p] = length - (b - a) + found
        moves[a + found : patrols.length[p]] = moves[b:length].copy()
        moves[a : a + found], b = room.walk[:found], a + found
    return add(ground, values, patrols.steps, moves[a:b], 1.0), work


@compiled
def _stretch_of(
    ground: Ground, patrols: Patrols, p: int, near: int, stretch: np.ndarray, luck: np.ndarray
) -> None:
    """Choose the whole patrol if it is short, or else a stretch through the location `near`."""
    length = patrols.length[p]
    stretch[0], stretch[1] = 0, length
    if length > 4 and _random(luck) > min(0.7, 0.7 * (LONGEST_STRETCH / 1.5 / length) ** 4):
        size = 2 + int(_random(luck) * (min(length, LONGEST_STRETCH) - 1))
        middle, seen = int(_random(luck) * length), 0
        for k in range(length):
            if ground.places[patrols.moves[p, k], 0] == near:
                seen += 1
                middle = k if _random(luck) * seen < 1 else middle
        stretch[0] = min(max(middle - int(_random(luck) * size), 0), length - size)
        stretch[1] = stretch[0] + size


@compiled
def _companion(
    ground: Ground, patrols: Patrols, active: np.ndarray, p: int, near: int, luck: np.ndarray
) -> int:
    """Another patrol through the location `near`, if a few tries find one; or one of its post."""
    fellow = p
    for _ in range(min(len(active), 12)):
        other = active[int(_random(luck) * len(active))]
        if patrols.post[other] == patrols.post[p] or _random(luck) < 0.3:
            if other != p and patrols.post[other] == patrols.post[p]:
                fellow = other
            for k in range(patrols.length[other] if other != p else 0):
                if ground.places[patrols.moves[other, k], 0] == near:
                    return other
    return fellow


@compiled
def _choose(
    ground: Ground, patrols: Patrols, active: np.ndarray, chosen: np.ndarray, luck: np.ndarray
) -> tuple[int, int]:
    """Put a few patrols in `chosen`. Returns how many, and the location that they are near."""
    p = chosen[0] = active[int(_random(luck) * len(active))]
    count, near = 1, -1
    if patrols.length[p]:
        near = ground.places[patrols.moves[p, int(_random(luck) * patrols.length[p])], 1]
    for _ in range(int(_random(luck) * MOST_PIECES + 0.3) % MOST_PIECES):
        other = _companion(ground, patrols, active, p, near, luck)
        if other != p and other != chosen[count - 1]:
            chosen[count], count = other, count + 1
    return count, near


@compiled
def _redo(
    ground: Ground,
    values: np.ndarray,
    hull: np.ndarray,
    patrols: Patrols,
    chosen: np.ndarray,
    stretches: np.ndarray,
    near: int,
    price: float,
    room: Room,
) -> tuple[float, int]:
    """Take a stretch out of each chosen patrol, then walk each afresh. Returns gain and work."""
    moves, steps, luck, count = patrols.moves, patrols.steps, room.luck, len(chosen)
    gain, work = 0.0, 0
    for k in range(count):
        p, stretch = chosen[k], stretches[k]
        _stretch_of(ground, patrols, p, near, stretch, luck)
        gain += add(ground, values, steps, moves[p, stretch[0] : stretch[1]], -1.0)
    # Time that a stretch gives up goes to another of the same patrol.
    trades = stretches[0, 1] - stretches[0, 0] < patrols.length[chosen[0]] and _random(luck) < 0.5
    for k in range(count + trades):
        p, stretch = chosen[k % count], stretches[k % count]
        if k == count:
            _stretch_of(ground, patrols, p, np.int64(-1), stretch, luck)  # type: ignore[arg-type]
            gain += add(ground, values, steps, moves[p, stretch[0] : stretch[1]], -1.0)
        share = 0.4 + 0.6 * _random(luck) if trades and k == 0 else 1.0
        noise = NOISE * _random(luck) * (1.0 if k < count - 1 else 0.3)
        if _random(luck) < WILD:
            noise = _random(luck)
        guide = hull if _random(luck) < HOPEFUL else values
        charge = price * (0.5 + _random(luck))
        more, cost = rewalk(ground, values, guide, patrols, p, stretch, share, charge, noise, room)
        gain, work = gain + more, work + cost + 100
    return gain, work


@compiled
def anneal(
    ground: Ground,
    values: np.ndarray,
    hull: np.ndarray,
    patrols: Patrols,
    active: np.ndarray,
    price: float,
    heat: np.ndarray,
    work: int,
    room: Room,
) -> None:
    """Take stretches of a few of the `active` patrols out and walk them afresh, again and again.

    A loss is accepted with a chance that falls as the heat goes from `heat[0]` to `heat[1]`. The
    patrols are left as the best that were seen.
    """
    moves, length, luck = patrols.moves, patrols.length, room.luck
    chosen, stretches = np.empty(MOST_PIECES, np.int64), np.empty((MOST_PIECES, 2), np.int64)
    kept = np.empty((MOST_PIECES, moves.shape[1]), np.int32)
    kept_length = np.empty(MOST_PIECES, np.int64)
    best, best_length, ahead, done = moves[active], length[active], 0.0, 0
    while done < work:
        count, near = _choose(ground, patrols, active, chosen, luck)
        for k in range(count):
            p = chosen[k]
            kept[k, : length[p]], kept_length[k] = moves[p, : length[p]], length[p]
        gain, cost = _redo(
            ground, values, hull, patrols, chosen[:count], stretches, near, price, room
        )
        done += cost

        temperature = heat[0] * (heat[1] / heat[0]) ** (done / work)
        if gain >= temperature * math.log(_random(luck) + 1e-300):
            ahead += gain
            if ahead > 1e-12:
                ahead = 0.0
                for k in range(len(active)):
                    best_length[k] = length[active[k]]
                    best[k, : best_length[k]] = moves[active[k], : best_length[k]]
        else:
            for k in range(count):
                put(ground, values, patrols, chosen[k], kept[k, : kept_length[k]])
    for k in range(len(active)):
        put(ground, values, patrols, active[k], best[k, : best_length[k]])


@compiled
def put(ground: Ground, values: np.ndarray, patrols: Patrols, p: int, moves: np.ndarray) -> float:
    """Give patrol `p` these moves in place of its own. Returns the gain."""
    gain = add(ground, values, patrols.steps, patrols.moves[p, : patrols.length[p]], -1.0)
    patrols.moves[p, : len(moves)], patrols.length[p] = moves, len(moves)
    return gain + add(ground, values, patrols.steps, moves, 1.0)
