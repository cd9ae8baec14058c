"""The monthly cycle: init, record, plan, and looking after the campaign."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from ..campaign.options import Options, PlanOptions
from ..errors import InputError, amount, plural
from ..files.dialect import Dialect
from . import show

Settings = Annotated[Options, Parameter(name="*", group="Settings")]
ForOnePlan = Annotated[PlanOptions, Parameter(name="*", group="Settings for this plan only")]
Reading = Annotated[Dialect, Parameter(name="*", group="For files that can be read two ways")]
NO_OPTIONS, NO_PLAN_OPTIONS, PLAIN = Options(), PlanOptions(), Dialect()


def opened(path: Path) -> Any:
    from ..campaign.campaign import Campaign

    return Campaign(path)


def init(
    campaign: Path, /, *, locations: Path, settings: Settings = NO_OPTIONS, dialect: Reading = PLAIN
) -> None:
    """Start a campaign from a file of locations. It needs --rank and --budget.

    Args:
        campaign: The file to create.
        locations: A table with a row for each location: its id, and a column for each group.
    """
    from ..campaign.campaign import Campaign

    created = Campaign.create(campaign, locations, **vars(settings), **vars(dialect))
    state = created.state()
    problem = state.problem
    show.say(f"Created {campaign} with {plural(len(problem), 'location')}.", *created.notes, "")
    show.table(
        ["Group", "Rank", f"Coefficient ({problem.priority})"],
        zip(
            problem.groups,
            map(amount, problem.ranks),
            map("{:+.3f}".format, problem.coefficients),
            strict=True,
        ),
    )
    show.say(
        f"Each {state.settings.every}: a budget of {amount(problem.budget)}, in steps of "
        f"{amount(problem.step)}, and at most {amount(problem.max_effort)} for a location."
    )


def record(
    campaign: Path,
    log: Path,
    /,
    *,
    location: str | None = None,
    effort: str | None = None,
    finds: str | None = None,
    date: str | None = None,
    period: str | None = None,
    skip_unknown: bool = False,
    replace: bool = False,
    add: bool = False,
    complete: bool = False,
    dialect: Reading = PLAIN,
) -> None:
    """Add what was done and found. Records that are already held are skipped.

    Args:
        campaign: The campaign file.
        log: A table of visits, empty ones too. Columns with plain names need no option.
        location: The column of location ids.
        effort: The column of effort spent.
        finds: The column of numbers found, or of yes and no.
        date: The column of dates.
        period: One date or period for the whole file, such as 2026-03.
        skip_unknown: Leave out rows at locations that the campaign does not have.
        replace: Where the campaign holds something different, the file corrects it.
        add: Where the campaign holds something different, the file is further work.
        complete: Every visit is in the log, although all of them have finds.
    """
    show.receipt(
        opened(campaign).record(
            log, location=location, effort=effort, finds=finds, date=date, period=period,
            skip_unknown=skip_unknown, replace=replace, add=add, complete=complete, **vars(dialect),
        )
    )  # fmt: skip


def plan(
    campaign: Path,
    /,
    *,
    out: Path | None = None,
    period: str | None = None,
    tradeoff: bool = False,
    settings: ForOnePlan = NO_PLAN_OPTIONS,
) -> None:
    """Plan the next period.

    Args:
        campaign: The campaign file.
        out: Write the plan here, and store it as issued. The extension picks the format.
        period: The period to plan. Default: the one after the last record.
        tradeoff: Also show what other reward weights would give.
    """
    source = opened(campaign)
    made = source.plan(period, **vars(settings))
    written = [] if out is None else source.issue(made, out)
    show.plan(made)
    if tradeoff:
        show.say("", "The trade-off: expected finds, and each group's expected benefit", "")
        rows = [([f"{weight:g}"], score) for weight, score in made.tradeoff()]
        show.scores(["Reward weight"], rows, made.problem.groups)
    show.say(*written or ["Add --out plan.csv to write all of it, and to store it as issued."])


def status(campaign: Path, /, *, json: bool = False) -> None:
    """Show what a campaign holds.

    Args:
        campaign: The campaign file.
        json: Print JSON, for programs.
    """
    from ..campaign.status import status

    held = status(campaign)
    if json:
        return show.as_json(held)
    span = f", {held['first_period']} to {held['last_period']}" * bool(held["periods"])
    settings = held["settings"] | {name: held[name] for name in ("priority", "reward", "roam")}
    settings["rank"] = ",".join("=".join(tier) for tier in settings["rank"])
    show.say(
        f"Locations: {held['locations']:,} ({held['retired_locations']:,} more retired)",
        f"Periods: {held['periods']:,}{span}",
        f"Effort: {amount(held['total_effort'])}, at {plural(held['locations_visited'], 'location')}",
        f"Finds: {held['total_finds']:,} ({held['finds_without_effort']:,} without effort)",
        f"Plans issued: {', '.join(held['plans_issued'][-6:]) or 'none'}",
        f"Last change: {held['last_change']['summary']}",
        "",
    )
    show.table(
        ["Setting", "Value"],
        (
            [name.replace("_", "-"), _typed(v)]
            for name, v in settings.items()
            if v not in (None, [], {})
        ),
        left=(0, 1),
    )


def set_(
    campaign: Path,
    /,
    *,
    locations: Path | None = None,
    settings: Settings = NO_OPTIONS,
    dialect: Reading = PLAIN,
) -> None:
    """Change any setting of init. The value none restores its default.

    Args:
        campaign: The campaign file.
        locations: A new file of locations. Those that it lacks are retired, and keep their history.
    """
    if locations is None and settings == NO_OPTIONS:
        raise InputError("Name a setting to change, such as --budget 500. --help lists them.")
    show.receipt(opened(campaign).set(locations, **vars(settings), **vars(dialect)))


def undo(campaign: Path, /) -> None:
    """Take back the last record or set.

    Args:
        campaign: The campaign file.
    """
    show.receipt(opened(campaign).undo())


def _typed(value: Any) -> str:
    """A setting as it would be typed."""
    if isinstance(value, dict):
        return ",".join(f"{name}={_typed(part)}" for name, part in value.items())
    if isinstance(value, list):
        return ",".join(value)
    return value if isinstance(value, str) else f"{value:.12g}"


COMMANDS: list[Callable[..., None]] = [init, record, plan, status, set_, undo]
