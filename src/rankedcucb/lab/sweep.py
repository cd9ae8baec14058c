"""Many runs: every policy × reward weight × seed, on this machine or on a Dask cluster."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields
from hashlib import sha256
from importlib.metadata import version
from itertools import product
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError, examples, needs_extra
from ..files.output import whole_file
from ..model.checks import share, whole
from ..model.rules import Rules
from .results import Results, save_run
from .scenarios import Scenario
from .simulate import OPTIMUM, PolicyLike, make_policy, make_world, simulate
from .world import World

LONGEST_OPTIONS = 40  # characters in a policy's name, which also names its files


@dataclass(frozen=True)
class Job:
    policy: PolicyLike
    scenario: str | Scenario | World
    rounds: int
    seed: int
    options: dict[str, Any]


def sweep(
    policies: Sequence[PolicyLike] | Mapping[str, PolicyLike],
    scenario: str | Scenario | World = "paper",
    *,
    out: str | PathLike[str],
    reward_weights: Sequence[float] | None = None,
    seeds: int = 30,
    first_seed: int = 0,
    rounds: int = 500,
    jobs: int = 1,
    scheduler: str | None = None,
    figures: bool = True,
    progress: Callable[[int, int], None] | None = None,
    **options: Any,
) -> Results:
    """Simulate, and write results.csv, summary.csv, settings.json and figures to the folder `out`.

    Each finished run is kept there, so the same call resumes a sweep that was interrupted.

    Args:
        policies: As for `simulate`; a mapping gives them labels.
        scenario: As for `simulate`.
        out: The folder.
        reward_weights: Default: the scenario's own.
        seeds: How many runs to make of each policy and weight.
        first_seed: The seed of the first of those.
        rounds: In each run.
        jobs: Processes on this machine.
        scheduler: The address of a Dask scheduler, to run there instead.
        figures: Draw them too.
        progress: Called with the runs done and the runs in all.
        options: For the scenario.

    Example:
        >>> rc.sweep(["even", "random"], out="runs", seeds=2, rounds=5, figures=False).policies
        ['even', 'random']
    """
    folder, named = Path(out), _labelled(policies)
    rounds, seeds = whole("rounds", rounds, least=1), whole("seeds", seeds, least=1)
    jobs = whole("jobs", jobs, least=1)
    world = make_world(scenario, whole("first_seed", first_seed), options)
    for policy in named.values():  # A slip should show now, not an hour in.
        if policy != OPTIMUM:
            make_policy(policy, world.problem, 0)
    weights = [
        share("reward_weight", w) for w in (() if reward_weights is None else reward_weights)
    ]
    if weights and world.problem.max_loss is not None:
        raise InputError("Give reward_weights or max_loss, but not both.", "reward_weights")
    options_at = {weight: options | {"reward_weight": weight} for weight in weights}
    options_at = options_at or {world.problem.reward_weight: options}
    weights = list(options_at)
    settings = {
        "scenario": _name(scenario),
        "options": json.loads(
            json.dumps(options, default=lambda value: np.asarray(value).tolist())
        ),
        "rounds": rounds,
        "world": _fingerprint(make_world(scenario, 0, options)),
        "versions": {name: version(name) for name in ("rankedcucb", "numpy")},
    }
    chosen = list(range(first_seed, first_seed + seeds))
    results = Results(
        folder,
        list(named),
        weights,
        chosen,
        world.problem.groups,
        tuple(world.problem.ranks),
        _name(scenario),
    )
    _claim(
        folder, settings, {"policies": results.policies, "reward_weights": weights, "seeds": chosen}
    )

    every = list(product(results.policies, results.reward_weights, chosen))
    waiting = [key for key in every if not results.path(*key).exists()]
    tasks = (
        (key, Job(named[key[0]], scenario, rounds, key[2], options_at[key[1]])) for key in waiting
    )
    report = progress or (lambda done, total: None)
    report(len(every) - len(waiting), len(every))
    with _workers(jobs, scheduler) as run:
        for done, (key, data) in enumerate(run(tasks), len(every) - len(waiting) + 1):
            with whole_file(results.path(*key)) as draft:
                draft.write_bytes(data)
            report(done, len(every))
    results.write()
    if figures:
        from .figures import draw_all

        draw_all(results)
    return results


def _play(key: tuple[str, float, int], job: Job) -> tuple[tuple[str, float, int], bytes]:
    from threadpoolctl import threadpool_limits

    # Sums are split among threads, so their number would show in the last digits.
    with threadpool_limits(1):
        run = simulate(job.policy, job.scenario, rounds=job.rounds, seed=job.seed, **job.options)
    return key, save_run(run, *key)


@contextmanager
def _workers(
    jobs: int, scheduler: str | None
) -> Iterator[Callable[[Iterator[Any]], Iterator[Any]]]:
    """A function that plays tasks, and yields their results as they come."""
    from joblib import Parallel, delayed, parallel_config

    def run(tasks: Iterator[Any]) -> Iterator[Any]:
        return Parallel(return_as="generator_unordered", batch_size=1)(
            delayed(_play)(*t) for t in tasks
        )

    if scheduler is None:
        with parallel_config(n_jobs=jobs):
            yield run
        return
    with needs_extra("cluster", "Running on a Dask cluster"):
        from distributed import Client
    try:
        client = Client(scheduler, timeout=10)
    except OSError, ValueError:
        raise InputError(f"No Dask scheduler answers at {scheduler}.", "scheduler") from None
    with client, parallel_config(backend="dask", n_jobs=-1, wait_for_workers_timeout=60):
        yield run


def _claim(folder: Path, settings: dict[str, Any], extent: dict[str, Any]) -> None:
    """Write the settings, unless the folder holds runs that were made with others."""
    path = folder / "settings.json"
    if path.exists():
        try:
            held = dict(json.loads(path.read_bytes()))
        except ValueError, TypeError:
            held = {}
        if different := [name for name in settings if held.get(name) != settings[name]]:
            raise InputError(
                f"{folder} holds a sweep that differs in {examples(different)}. "
                "Choose another folder, or delete that one.",
                "out",
            )
    elif taken := [
        name for name in ("results.csv", "summary.csv", "runs") if (folder / name).exists()
    ]:
        raise InputError(f"{folder} already holds {examples(taken)}. Choose another folder.", "out")
    with whole_file(path) as draft:
        draft.write_text(json.dumps(settings | extent, indent=1) + "\n")


def _labelled(policies: Sequence[PolicyLike] | Mapping[str, PolicyLike]) -> dict[str, PolicyLike]:
    if isinstance(policies, str):
        policies = [policies]
    named = dict(policies) if isinstance(policies, Mapping) else {_label(p): p for p in policies}
    if not named or len(named) < len(policies):
        raise InputError("Give one or more policies, each with a name of its own.", "policies")
    return named


def _label(policy: PolicyLike) -> str:
    """With a partial's options, so that runs with others are not taken for its own."""
    keywords = sorted(getattr(policy, "keywords", {}).items())
    options = ", ".join(
        [*map(str, getattr(policy, "args", ())), *(f"{k}={v}" for k, v in keywords)]
    )
    if len(options) > LONGEST_OPTIONS:
        options = sha256(options.encode()).hexdigest()[:8]
    return _name(policy) + (f"({options})" if options else "")


def _name(thing: Any) -> str:
    thing = getattr(thing, "func", thing)
    return (
        thing
        if isinstance(thing, str)
        else getattr(thing, "name", getattr(thing, "__name__", type(thing).__name__))
    )


def _fingerprint(world: World) -> str:
    """Tells a scenario that has been edited from the one that the kept runs were made with."""
    problem = world.problem
    numbers = [
        *(world.curves, world.clumping, world.history),
        *(problem.density, problem.ranks, problem.coefficients, problem.features, problem.coords),
        *(problem.roam, problem.max_loss, sorted(problem.floors.items())),
        *(getattr(problem.rules, item.name) for item in fields(Rules) if item.name != "sectors"),
    ]
    if world.snares or problem.rounds_per_year:
        numbers += [problem.rounds_per_year, *(vars(world.snares).values() if world.snares else ())]
    digest = sha256(problem.reward.encode())
    for part in numbers:  # Single precision, as machines differ in the last digits.
        digest.update(np.asarray(part, np.float32).tobytes() + b"|")
    return digest.hexdigest()[:16]
