"""The sheets that patrols carry: one for each route, or for each sector."""

from collections.abc import Iterator
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ..campaign.campaign import Campaign
from ..campaign.planning.publish import Output
from ..campaign.storage.issued import Issued
from ..campaign.storage.state import State
from ..errors import InputError, plural
from ..files.map import Map
from ..files.walks import Walk
from ..model.tiles import tiles
from .drawing import Country, Drawing
from .templating import STYLE, assets, check_page, environment
from .told import Told

MOST_STOPS = 12  # on a sector's sheet, which then fits one page. A larger sector gets several.
MOST_UNMAPPED = 22  # the same, with no map
MOST_SHEETS = 2_000


@dataclass(frozen=True, eq=False)
class Sheet:
    number: int
    team: str
    """The post or the sector."""
    stops: list[dict[str, Any]]
    drawing: Drawing | None
    walk: Walk | None = None


def write_sheets(
    campaign: Campaign | str | PathLike[str],
    out: str | PathLike[str],
    period: str | None = None,
    title: str | None = None,
) -> Path:
    """Write the patrols' sheets of an issued plan, as one page to print.

    Args:
        campaign: The campaign, or its file.
        out: The page to write.
        period: Default: that of the last plan issued.
        title: The park's name. Default: the campaign file's.

    Example:
        >>> plan = campaign.plan(out="plan.csv")
        >>> rc.write_sheets(campaign, "sheets.html").name
        'sheets.html'
    """
    campaign = campaign if isinstance(campaign, Campaign) else Campaign(campaign)
    plan = campaign.issued(period)
    campaign.write(plan, others=[sheets_output(campaign, plan, Path(out), title)])
    return Path(out)


def sheets_output(campaign: Campaign, plan: Issued, out: Path, title: str | None = None) -> Output:
    check_page(campaign, out)
    state, name = campaign.fits().state, title or campaign.path.stem
    told, country = Told(plan, state.settings), country_of(state, plan)
    if len(plan.routes or ()) > MOST_SHEETS or len(plan.targets) > MOST_SHEETS * MOST_STOPS:
        raise InputError(f"This plan would take over {MOST_SHEETS:,} sheets, which is the limit.")
    sheets = list(
        _of_routes(told, country) if told.walks and country else _of_sectors(told, country)
    )
    page = environment().get_template("sheets.html").render(
        **assets([STYLE]), name=name, told=told, country=country, sheets=sheets,
        closed=set(campaign.now_closed(plan)),
    )  # fmt: skip

    def write(path: Path) -> None:
        path.write_bytes(page.encode())

    return Output(out, write, plural(len(sheets), "sheet"))


def country_of(state: State, plan: Issued | None = None) -> Country | None:
    """With the places of the `plan`, if one is given. Either way they are in order of id."""
    park = state.park
    places = plan.places if plan else park.places(state.settings)
    if places is not None:
        return Country(places, True, park.terrain.land if park.terrain else None)
    flat = park.positions(state.settings)[0]
    if flat is None or (plan and set(plan.columns["location"]) != set(park.ids)):
        return None
    order = sorted(range(len(park.ids)), key=park.ids.__getitem__) if plan else slice(None)
    return Country(Map(flat[order].tolist()), False, None)


def _of_routes(told: Told, country: Country) -> Iterator[Sheet]:
    row = {name: k for k, name in enumerate(told.plan.columns["location"])}
    place = {name: k for k, name in enumerate(sorted(row))}
    for walk in told.walks:
        height = int(np.clip(720 - 44 * len(walk.stops), 260, 520))
        drawing, stops = Drawing(country, country.flat(walk.line), height), []
        drawing.fill("light", {place[s["location"]] for s in walk.stops if s["kind"] == "search"})
        drawing.fill("closed", (place[name] for name in told.closed))
        drawing.walk(walk.line, arrows=True)
        for number, stop in enumerate(walk.stops, 1):
            drawing.label(number, country.flat([stop["lon"], stop["lat"]]))
            stops.append(told.row(row[stop["location"]]) | stop | {"number": number})
        yield Sheet(walk.route, walk.post, stops, drawing, walk)


def _of_sectors(told: Told, country: Country | None) -> Iterator[Sheet]:
    place = {name: k for k, name in enumerate(sorted(told.plan.columns["location"]))}
    sectors: dict[str, list[dict[str, Any]]] = {}
    for target in told.targets():
        target["place"] = place[target["location"]]
        if country:
            target["lon"], target["lat"] = country.places.points[target["place"]]
        sectors.setdefault(target["sector"], []).append(target)
    parts = [(name, part) for name in sorted(sectors) for part in _parted(sectors[name], country)]
    closed = [place[name] for name in told.closed]
    for number, (name, stops) in enumerate(parts, 1):
        yield Sheet(number, name, stops, _of_targets(country, stops, closed) if country else None)


def _of_targets(country: Country, stops: list[dict[str, Any]], closed: list[int]) -> Drawing:
    places = [stop["place"] for stop in stops]
    drawing = Drawing(
        country, country.extents[places].reshape(-1, 2), 720 - 36 * max(len(stops), 7)
    )
    drawing.fill("light", places)
    drawing.fill("closed", closed)
    for stop in stops:
        drawing.label(stop["number"], country.centres[stop["place"]])
    return drawing


def _parted(stops: list[dict[str, Any]], country: Country | None) -> list[list[dict[str, Any]]]:
    """Into sheets of neighbours."""
    if country is None:
        return [stops[k : k + MOST_UNMAPPED] for k in range(0, len(stops), MOST_UNMAPPED)]
    xy = country.centres[[stop["place"] for stop in stops]]
    return [[stops[k] for k in sorted(rows)] for rows in tiles(xy, MOST_STOPS)]
