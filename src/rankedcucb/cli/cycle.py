"""The monthly cycle: init, plan, and looking after the campaign."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import InputError, amount, plural
from ..options import typed
from . import show
from .common import (
    NO_GROUND,
    NO_PLAN_SETTINGS,
    NO_SETTINGS,
    PLAIN,
    AllSettings,
    ForOnePlan,
    Ground,
    Reading,
    opened,
)

if TYPE_CHECKING:
    from ..campaign.campaign import Campaign
    from ..campaign.planning.publish import Output
    from ..campaign.storage.issued import Issued

MOST_KINDS = 8


def init(
    campaign: Path,
    /,
    *,
    locations: Path,
    map: Path | None = None,
    map_id: str | None = None,
    layer: list[str] | None = None,
    fill: list[str] | None = None,
    settings: AllSettings = NO_SETTINGS,
    ground: Ground = NO_GROUND,
    dialect: Reading = PLAIN,
) -> None:
    """Start a campaign from a file of locations. It needs --rank, and --budget or --posts.

    Args:
        campaign: The file to create.
        locations: A table or map with a row for each location: its id, and a column for each group.
        map: The shapes of the locations, if they come in a table.
        map_id: The field of the map that holds their ids.
        layer: A column to add from a map or raster, as for grid: name=file, or name=file:part.
        fill: What a location with no data in a layer gets, as name=0.
    """
    from ..campaign.campaign import Campaign

    given = {"layer": layer, "fill": fill} | vars(settings) | vars(ground) | vars(dialect)
    created = Campaign.create(campaign, locations, map=map, map_id=map_id, **given)
    state = created.state()
    problem = state.problem
    show.say(f"Created {campaign} with {plural(len(problem), 'location')}.", *created.notes, "")
    show.table(
        ["Group", "Rank", f"Coefficient ({problem.priority})"],
        zip(
            problem.groups,
            [amount(rank) for rank in problem.ranks],
            [f"{c:+.3f}" for c in problem.coefficients],
            strict=True,
        ),
    )
    if problem.posts:
        return show.say(f"Each {state.settings.every}, the plan is a route for each patrol.")
    show.say(
        f"Each {state.settings.every}: a budget of {amount(problem.budget)}, in steps of "
        f"{amount(problem.step)}, and at most {amount(problem.max_effort)} for a location."
    )


def plan(
    campaign: Path,
    /,
    *,
    out: Path | None = None,
    routes: Path | None = None,
    sheets: Path | None = None,
    period: str | None = None,
    tradeoff: bool = False,
    budget_curve: bool = False,
    new_posts: bool = False,
    issued: bool = False,
    settings: ForOnePlan = NO_PLAN_SETTINGS,
) -> None:
    """Plan the next period. Writing any file of it stores it as issued.

    Args:
        campaign: The campaign file.
        out: Write the plan here. The extension picks the format.
        routes: Write the routes here: .gpx, .geojson, .gpkg, .kml, .zip (a Shapefile), .csv or
            .xlsx.
        sheets: Write a sheet to print for each patrol or sector here: .html.
        period: The period to plan. Default: the one after the last record.
        tradeoff: Also show what other reward weights would give.
        budget_curve: Also show what a budget, or patrols, of 20% and 40% more or less would give.
        new_posts: Also show the best sites for a new post or camp.
        issued: Make no new plan. Show the one that was issued, or write it again, unchanged.
            Default period: that of the last one issued.
    """
    source, wanted = opened(campaign), out or routes or sheets
    if issued:
        if tradeoff or budget_curve or new_posts or settings != NO_PLAN_SETTINGS:
            raise InputError(
                "An issued plan stays as it is. Give it only --period, and files to write."
            )
        held = source.issued(period)
        written = source.write(held, out, routes, _sheets(source, held, sheets)) if wanted else []
        show.issued(held)
        return show.say(*written)

    made = source.plan(period, **vars(settings))
    if new_posts and made.advice is None:
        raise InputError("--new-posts is for a campaign with --posts.")
    # These may be refused, so they come before anything is issued.
    weights = made.tradeoff() if tradeoff else []
    budgets = made.budget_curve() if budget_curve else []
    how = "--routes routes.gpx" if made.problem.posts else "--out plan.csv"
    written = [f"Add {how} to write all of it, and to store it as issued."]
    if wanted:
        written = source.issue(made, out, routes, _sheets(source, made.issued(), sheets))
    show.plan(made)
    if new_posts and made.advice:
        show.say("", *made.advice.sites_in_words or ["No new post would add anything."], "")
    if weights:
        show.say("", "The trade-off: expected finds, and each group's expected benefit", "")
        rows = [([f"{weight:g}"], score) for weight, score in weights]
        show.scores(["Reward weight"], rows, made.problem.groups)
    if budgets:
        show.say("", "What more or less would give", "")
        rows = [([f"{share - 1:+.0%}"], score) for share, score in budgets]
        show.scores(["Patrols" if made.problem.posts else "Budget"], rows, made.problem.groups)
    show.say(*written)


def _sheets(source: Campaign, plan: Issued, path: Path | None) -> list[Output]:
    if path is None:
        return []
    from ..report.sheets import sheets_output

    return [sheets_output(source, plan, path)]


def status(campaign: Path, /, *, json: bool = False) -> None:
    """Show what a campaign holds.

    Args:
        campaign: The campaign file.
        json: Print JSON, for programs.
    """
    from ..campaign.storage.status import status

    held = status(campaign)
    if json:
        return show.as_json(held)
    span = f", {held['first_period']} to {held['last_period']}" if held["periods"] else ""
    settings = held["settings"] | {name: held[name] for name in ("priority", "reward", "roam")}
    show.say(
        f"Locations: {held['locations']:,} ({held['retired_locations']:,} more retired)",
        f"Periods: {held['periods']:,}{span}",
        f"Effort: {amount(held['total_effort'])} ({held['locations_visited']:,} locations visited)",
        f"Finds: {held['total_finds']:,} ({held['finds_without_effort']:,} without effort)",
        *_sources(held),
        f"Plans issued: {', '.join(held['plans_issued'][-6:]) or 'none'}",
        f"Last change: {held['last_change']['summary']}",
        "",
    )
    show.table(
        ["Setting", "Value"],
        (
            [name.replace("_", "-"), text]
            for name, v in settings.items()
            if (text := typed(name, v))
        ),
        left=(0, 1),
    )


def _sources(held: dict[str, Any]) -> list[str]:
    lines = []
    if kinds := [f"{count:,} {kind}" for kind, count in held["finds_by_kind"].items() if kind]:
        lines.append(
            f"Kinds: {'; '.join(kinds[:MOST_KINDS])}" + ("; and more" if kinds[MOST_KINDS:] else "")
        )
    if held["walked_km"] or held["driven_km"]:
        lines.append(
            f"Tracks: {amount(held['walked_km'])} km walked, {amount(held['driven_km'])} km driven"
        )
    return [*lines, f"Imports: {held['imports']:,}"]


def set_(
    campaign: Path,
    /,
    *,
    locations: Path | None = None,
    map: Path | None = None,
    map_id: str | None = None,
    layer: list[str] | None = None,
    fill: list[str] | None = None,
    same_places: bool = False,
    dry_run: bool = False,
    settings: AllSettings = NO_SETTINGS,
    ground: Ground = NO_GROUND,
    dialect: Reading = PLAIN,
) -> None:
    """Change any setting of init. The value none restores its default.

    Args:
        campaign: The campaign file.
        locations: A new file of locations. Rows that it lacks are retired, and keep their history.
            Columns that it lacks stay as they are.
        map: New shapes for the locations.
        map_id: The field of the map that holds their ids.
        layer: A column to add or renew from a map or raster, as for grid.
        fill: What a location with no data in a layer gets, as name=0.
        same_places: Ids that have log rows are the same places, although their positions differ.
        dry_run: Say what would change, and change nothing.
    """
    if locations is map is layer is None and (settings, ground) == (NO_SETTINGS, NO_GROUND):
        raise InputError("Name a setting to change, such as --budget 500. --help lists them.")
    show.receipt(
        opened(campaign).set(
            locations,
            map=map,
            map_id=map_id,
            same_places=same_places,
            dry_run=dry_run,
            layer=layer,
            fill=fill,
            **vars(settings),
            **vars(ground),
            **vars(dialect),
        )
    )
