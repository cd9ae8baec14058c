"""The router against brute force, and every rule on random ground."""

import itertools

import numpy as np
import pytest

import rankedcucb as rc
from rankedcucb.policies import POLICIES, policy_named


def ground(rng, side):
    """Moves between neighbours, of unlike lengths and times, and a search in each cell."""
    xy = np.mgrid[:side, :side].reshape(2, -1).T
    start, end = np.nonzero(np.abs(xy[:, None] - xy).sum(axis=2) <= 1)
    return rc.Paths(start, end, rng.uniform(0.6, 1.4, len(start)), rng.uniform(15, 35, len(start)))


def curves_of(rng, count, levels=4):
    """Some with diminishing returns, and some with a threshold."""
    gains = rng.lognormal(0, 1, (count, 1)) * 0.6 ** np.arange(levels)
    gains[::3] = gains[::3, ::-1]
    return np.c_[np.zeros(count), gains.cumsum(axis=1)]


def worth(curves, effort):
    return sum(
        np.interp(km, np.arange(len(row)), row) for km, row in zip(effort, curves, strict=True)
    )


def walked(problem, routes):
    """The effort, worked out afresh. It checks that each route can be walked."""
    paths, effort = problem.paths, np.zeros(len(problem))
    move = {pair: k for k, pair in enumerate(zip(paths.start, paths.end, strict=True))}
    for route in routes:
        moves = [move[pair] for pair in itertools.pairwise(route.locations)]
        assert route.locations[0] == route.locations[-1] == route.post.location
        assert paths.minutes[moves].sum() <= route.post.minutes
        for ends in (paths.start, paths.end):
            np.add.at(effort, ends[moves], paths.km[moves] / 2)
    for post in problem.posts:
        assert sum(route.post is post for route in routes) <= post.patrols
    return effort


def every_walk(paths, post, count):
    found, waiting = [], [(post.location, 0, np.zeros(count))]
    while waiting:
        here, minutes, effort = waiting.pop()
        if here == post.location:
            found.append(effort)
        for m in np.flatnonzero((paths.start == here) & (minutes + paths.minutes <= post.minutes)):
            more = np.bincount([here, paths.end[m]], [paths.km[m] / 2] * 2, count)
            waiting.append((paths.end[m], minutes + paths.minutes[m], effort + more))
    return np.unique(np.round(found, 12), axis=0)


@pytest.mark.parametrize("seed", range(10))
def test_tiny_cases_match_brute_force_and_the_bound_is_never_below(seed):
    rng = np.random.default_rng(seed)
    paths, curves, posts = (
        ground(rng, 3),
        curves_of(rng, 9),
        [rc.Post(0, 1, 130), rc.Post(5, 1, 105)],
    )
    problem = rc.Problem(np.ones((9, 1)), max_effort=4, reward_weight=1, paths=paths, posts=posts)
    first, second = (every_walk(paths, post, 9) for post in posts)
    plans = (first[:, None] + second).reshape(-1, 9)
    best = worth(curves, plans.T).max()
    routes = rc.best_routes(problem, curves, seed)
    assert worth(curves, walked(problem, routes)) == pytest.approx(best) == routes.worth
    assert best <= routes.bound() < 2.5 * best


def park(seed, **rules):
    rng = np.random.default_rng(seed)
    paths, density = ground(rng, 8), rng.gamma(0.7, size=(64, 2))
    posts = [rc.Post(18, 3, 240), rc.Post(45, 2, 300)]
    return rc.Problem(
        density, max_effort=4, paths=paths, posts=posts, priority="lift", **rules
    ), curves_of(rng, 64)


@pytest.mark.parametrize("seed", range(4))
def test_closed_places_are_not_entered_and_required_ones_are_visited(seed):
    closed, least = np.isin(np.arange(64), [10, 17, 27, 44, 53]), np.zeros(64)
    least[[11, 39]] = 1, 2
    problem, curves = park(seed, closed=closed, min_effort=least, roam=0.2)
    routes = rc.best_routes(problem, curves * (least == 0)[:, None], seed)
    effort = walked(problem, routes)
    assert not effort[closed].any() and (effort >= least - 1e-9).all()
    assert routes.effort == pytest.approx(effort)


@pytest.mark.parametrize("seed", range(3))
def test_floors_and_losses_are_kept(seed):
    def rewards(problem):
        effort = walked(problem, rc.best_routes(problem, curves, seed))
        return np.array([worth(row[None], [km]) for row, km in zip(curves, effort, strict=True)])

    free, curves = park(seed, reward_weight=0)
    only_second = park(seed, reward_weight=0, ranks=[2, 1])[0]
    most = rewards(only_second) @ free.density[:, 1]
    assert (
        rewards(park(seed, reward_weight=0, floors={1: 0.9})[0]) @ free.density[:, 1] >= 0.88 * most
    )
    capped, plain = rewards(park(seed, max_loss=0.03)[0]), rewards(free.reweighted(1))
    assert capped.sum() >= 0.97 * plain.sum() - 1e-9
    assert capped @ free.priority_weights >= plain @ free.priority_weights


def test_the_seed_alone_decides_the_routes(monkeypatch):
    problem, curves = park(0)
    first = [route.locations for route in rc.best_routes(problem, curves, 3)]
    monkeypatch.setattr("os.cpu_count", lambda: 1)
    assert [route.locations for route in rc.best_routes(park(0)[0], curves, 3)] == first


@pytest.mark.parametrize("name", POLICIES)
def test_every_policy_has_routes_and_its_plan_is_their_effort(name):
    problem, _ = park(1)
    policy = policy_named(name)(problem, 0)
    policy.observe(policy.plan(), np.arange(64) % 5 == 0)
    assert len(routes := policy.routes()) == 5
    assert policy.plan() == pytest.approx(walked(problem, routes))


def test_roaming_reaches_all_that_can_be_reached(monkeypatch):
    monkeypatch.setattr("rankedcucb.routes.router.WORK", 10_000)

    class Fixed(rc.Policy):
        def index(self):
            return curves

    visited = {}
    for roam in (0, 0.1):
        problem, curves = park(2, roam=roam)
        policy, visited[roam] = Fixed(problem, 0), np.zeros(64, bool)
        for _ in range(72):
            policy.observe(effort := policy.plan(), np.zeros(64))
            visited[roam] |= effort > 0
    reachable = policy.routes().router.network.reachable
    assert (visited[0.1] == reachable).all() and visited[0].sum() < reachable.sum() - 10


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"budget": 9}, "no budget: their patrols"),
        ({"max_sites": 9}, "no max_sites"),
        ({"closed": np.arange(64) == 18}, 'beside "18", which is closed'),
        ({"min_effort": np.arange(64) == 7}, 'keeps every patrol from it: "7"'),
        (
            {
                "min_effort": 4
                * np.isin(
                    np.arange(64) // 8 * 10 + np.arange(64) % 8,
                    np.r_[11:14, 21:25, 31:35, 43:47, 54:57],
                )
            },
            "no routes were found",
        ),
    ],
)
def test_what_cannot_be_walked_is_refused(rules, message):
    with pytest.raises(rc.InputError, match=message):
        rc.best_routes(*park(0, **rules))


def level_ground(side, **more):
    xy = np.mgrid[:side, :side].reshape(2, -1).T
    start, end = np.nonzero(np.abs(xy[:, None] - xy).sum(axis=2) <= 1)
    paths = rc.Paths(start, end, np.ones(len(start)), np.full(len(start), 22.5))
    return rc.Problem(np.ones((side**2, 1)), max_effort=6, reward_weight=1, paths=paths, **more)


@pytest.mark.parametrize("target", [2, 6, 10])
@pytest.mark.parametrize(("patrols", "moves"), [(1, 9), (2, 6)])
def test_a_threshold_that_takes_all_of_the_time_is_reached(target, patrols, moves):
    # Two moves out and two back leave 1 km there, and each search 1 km more.
    curves = np.zeros((25, 7))
    curves[target, 6] = 1
    problem = level_ground(5, posts=[rc.Post(0, patrols, 22.5 * moves)])
    assert rc.best_routes(problem, curves).worth == pytest.approx(1)


def test_a_required_visit_is_no_part_of_the_worth():
    problem = level_ground(3, posts=[rc.Post(0, 1, 90)], min_effort=np.arange(9) == 4)
    routes = rc.best_routes(problem, np.tile(np.arange(7.0), (9, 1)))
    assert routes.worth == pytest.approx(4) and 4 <= routes.bound() < 4.01


def test_many_short_moves_among_long_ones_can_all_be_taken():
    chain = np.arange(100)
    minutes = np.tile(np.where(chain < 30, 2, 60), 2)
    paths = rc.Paths(np.r_[chain, chain + 1], np.r_[chain + 1, chain], np.ones(200), minutes)
    problem = rc.Problem(np.ones((101, 1)), max_effort=1, paths=paths, posts=[rc.Post(0, 1, 240)])
    assert 30 in rc.best_routes(problem, np.outer(np.arange(101) == 30, [0, 1]))[0].locations


@pytest.mark.parametrize("most", [1, 2])
def test_the_last_metre_of_required_effort_is_walked_whatever_it_costs(most):
    # One trip to location 1 gives it 0.9999 km. A second leaves no time for location 2.
    paths = rc.Paths([0, 1, 0, 2], [1, 0, 2, 0], [0.9999, 0.9999, 1, 1], [10, 10, 20, 20])
    problem = rc.Problem(
        np.ones((3, 1)),
        max_effort=most,
        min_effort=[0, 1, 0],
        paths=paths,
        posts=[rc.Post(0, 1, 60)],
    )
    curves = np.outer([0, 0, 1], np.arange(most + 1))
    effort = walked(problem, rc.best_routes(problem, curves))
    assert effort[1] > 1 and effort[2] == 0


def test_a_move_elsewhere_does_not_forbid_a_route_that_just_fits():
    paths = rc.Paths(start=[0, 1, 1, 2], end=[1, 0, 1, 2], km=[1] * 4, minutes=[20, 20, 20, 20.1])
    problem = rc.Problem([[1]] * 3, max_effort=2, paths=paths, posts=[rc.Post(0, 1, 60)])
    assert rc.best_routes(problem, [[0, 0, 0], [0, 1, 2], [0, 0, 0]])[0].locations == [0, 1, 1, 0]


def test_times_that_add_up_to_the_limit_fit():
    paths = rc.Paths(start=[0, 1], end=[1, 0], km=[1, 1], minutes=[0.1, 0.2])
    problem = rc.Problem([[1], [1]], max_effort=1, paths=paths, posts=[rc.Post(0, 1, 0.3)])
    assert rc.best_routes(problem, [[0, 0], [0, 1]])[0].locations == [0, 1, 0]


def test_routes_that_keep_a_floor_are_still_worth_the_objective():
    paths = rc.Paths(start=[0, 1, 0, 2], end=[1, 0, 2, 0], km=[1] * 4, minutes=[20] * 4)
    problem = rc.Problem(
        [[1, 1], [9, 1], [1, 9]],
        max_effort=1,
        paths=paths,
        posts=[rc.Post(0, 1, 40)],
        floors={"1": 1},
    )
    curves = np.array([[0, 0], [0, 3], [0, 2]])
    assert rc.best_routes(problem, curves).worth == pytest.approx(2 * problem.weights[2])
