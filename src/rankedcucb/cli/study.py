"""Commands that weigh things up: score, backtest and simulate."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import InputError, amount, figure
from ..files.dialect import Dialect
from . import show
from .common import PLAIN, Reading, opened

if TYPE_CHECKING:
    from ..lab.results import Results


def score(
    campaign: Path,
    plan: Path,
    /,
    *,
    location: str | None = None,
    effort: str | None = None,
    period: str | None = None,
    dialect: Reading = PLAIN,
) -> None:
    """Score any plan beside ours and beside repeating the last period, and list rules it breaks.

    Args:
        campaign: The campaign file.
        plan: A table of locations and efforts. Locations that it leaves out get none.
        location: The column of location ids.
        effort: The column of efforts.
        period: The period that the plan is for. Default: the one after the last record.
    """
    scored = opened(campaign).score(plan, period, location=location, effort=effort, **vars(dialect))
    show.say("Expected finds, and each group's expected benefit", "")
    rows = [([s.name, amount(s.spent), figure(s.score.objective)], s.score) for s in scored]
    show.scores(["Plan", "Budget used", "Objective"], rows, scored[0].groups)
    faults = [f"- {fault}" for fault in scored[0].broken]
    show.say(f"{plan.name} breaks {'these rules:' if faults else 'no rule.'}", *faults)


def backtest(campaign: Path, /, *, json: bool = False, periods: int = 24) -> None:
    """Forecast each past period from those before it: would this have told us anything?

    Args:
        campaign: The campaign file.
        json: Print JSON, for programs.
        periods: How many of the latest periods to forecast. Default: 24.
    """
    result = opened(campaign).backtest(periods)
    if json:
        return show.as_json(asdict(result))
    show.say(*result.summary)
    if result.enough_history:
        show.say("")
        gains = {
            name: f"{c.gain:+.3g} ± {c.standard_error:.2g}" for name, c in result.against.items()
        }
        show.table(
            ["Forecast", f"Error ({result.metric})", "Our gain ± standard error"],
            (
                [name.replace("_", " "), f"{error:.4g}", gains.get(name, "")]
                for name, error in result.errors.items()
            ),
        )


def simulate(
    *,
    out: Path = Path("results"),
    scenario: str | None = None,
    from_: Path | None = None,
    policies: str | None = None,
    reward_weight: str | None = None,
    seeds: int = 30,
    first_seed: int = 0,
    rounds: int = 500,
    jobs: int = 1,
    scheduler: str | None = None,
    locations: int | None = None,
    groups: int | None = None,
    levels: int | None = None,
    history: int | None = None,
    budget: float | None = None,
    priority: str | None = None,
    reward: str | None = None,
    rank: str | None = None,
    dialect: Reading = PLAIN,
) -> None:
    """Play policies against simulated worlds. Run it again to resume.

    Args:
        out: The folder for results and figures. Default: results.
        scenario: paper (the default), together, park, moving, snares, or a table of your curves.
        from_: Draw worlds from what this campaign has learned.
        policies: From pooled, rankedcucb, as-published, lizard, naiverank, hotspots, even, random
            and optimum, with commas between.
        reward_weight: One or more values of λ: 0.3,0.8.
        seeds: How many worlds. Default: 30.
        first_seed: Default: 0.
        rounds: Default: 500.
        jobs: Processes on this machine. Default: 1.
        scheduler: The address of a Dask scheduler, to run there instead.
        locations: How many the scenario has.
        groups: How many the scenario has.
        levels: Steps of effort at each location.
        history: Rounds of past patrols, in the scenarios park and snares.
        budget: For each round.
        priority: gap (the default) or lift.
        reward: detection or count. Default: count for snares, and else detection.
        rank: For a table of curves, or a campaign: its groups' columns, highest first.
    """
    from ..campaign.settings import Settings
    from ..files.numbers import read_number
    from ..lab.own_scenarios import TableScenario
    from ..lab.simulate import make_world
    from ..lab.sweep import sweep

    sizes = {"locations": locations, "groups": groups, "levels": levels, "history": history}
    given = sizes | {"budget": budget, "priority": priority, "reward": reward}
    options: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    source: Any = scenario or "paper"
    if from_ is not None:
        if scenario is not None:
            raise InputError("Give --scenario or --from, but not both.")
        source, options = opened(from_).scenario(**options, rank=rank), {}
    elif Path(source).suffix:
        source = TableScenario.read(
            Path(source),
            Settings().changed({"rank": rank}).rank,
            Dialect.taken_from(dict(vars(dialect))),
        )
    elif rank is not None:
        raise InputError("--rank is for a table of curves, or for --from.", "rank")
    if policies is None:
        counts = make_world(source, 0, options).problem.reward == "count"
        rivals = "hotspots,even" if counts else "as-published,lizard,naiverank"
        policies = f"pooled,{rivals},random,optimum"
    weights = [read_number(w, "reward_weight") for w in (reward_weight or "").split(",") if w]
    with show.progress("Runs") as progress:
        results = sweep(
            [name.strip().lower() for name in policies.split(",")], source, out=out,
            reward_weights=weights, seeds=seeds, first_seed=first_seed, rounds=rounds, jobs=jobs,
            scheduler=scheduler, progress=progress, **options,
        )  # fmt: skip
    summary(results)
    show.say(f"Wrote results.csv, summary.csv, settings.json and figures to {out}.")


def summary(results: Results) -> None:
    show.say(
        f"Scenario: {results.scenario}. Means over {len(results.seeds)} seeds, ± standard error.",
        "",
    )
    show.table(
        ["Policy", "Reward weight", "Total regret", "Objective", "Reward", "Priority", "Tau"],
        (
            [
                row["policy"],
                f"{row['reward_weight']:g}",
                f"{figure(row['total_regret'])} ± {figure(row['total_regret_se'])}".removesuffix(
                    " ± nan"
                ),
                *(
                    f"{row[name]:.2f}"
                    for name in ("objective", "reward", "priority", "kendall_tau")
                ),
            ]
            for row in results.summary
        ),
    )
