"""The warden's report: one HTML file that makes no network request."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..campaign.campaign import Campaign
from ..campaign.planning.backtest import backtest
from ..campaign.planning.plan import Plan
from ..campaign.planning.review import Review
from ..campaign.storage.issued import Issued
from ..campaign.storage.state import State
from ..errors import InputError, examples
from ..files.output import whole_file
from ..forecast.fit import LIBRARIES
from ..lab.backtest import Backtest
from . import charts, view
from .drawing import Country, Drawing
from .sheets import country_of
from .templating import HOME, MAP_SCRIPTS, MAP_STYLES, assets, check_page, environment
from .told import Told

LARGE = 2_000  # locations, past which the backtest takes only a sample, and the latest periods
SAMPLE, LATEST, PERIODS = 1_000, 6, 24
LABELLED = 25  # targets on the printed map
TRACE = 0.05  # of a unit of effort, such as a track that clips a corner
ENOUGH = 0.5  # of the effort asked at a target, from which it counts as done


def write_report(
    campaign: Campaign | str | PathLike[str],
    out: str | PathLike[str],
    period: str | None = None,
    title: str | None = None,
    share: bool = False,
    **settings: Any,
) -> Path:
    """Write the report on a period's plan: the one that was issued, if any was.

    Args:
        campaign: The campaign, or its file.
        out: The page to write.
        period: Default: the one after the last record.
        title: The park's name. Default: the campaign file's.
        share: Write the page for outsiders instead. `period` may then be a year, or FIRST..LAST.
        settings: As for `Campaign.plan`. With any, the report is on that trial.

    Example:
        >>> rc.write_report(campaign, "report.html").name
        'report.html'
    """
    campaign, out = campaign if isinstance(campaign, Campaign) else Campaign(campaign), Path(out)
    check_page(campaign, out)
    name, given = title or campaign.path.stem, {k: v for k, v in settings.items() if v is not None}
    if share and given:
        raise InputError("The page for outsiders holds no plan, so it takes no settings.")
    if share:
        from .share import share_page

        page = share_page(campaign, name, period)
    else:
        page = _page(campaign, name, period, given)
    with whole_file(out) as draft:
        draft.write_bytes(page.encode())
    return out


def _page(campaign: Campaign, name: str, period: str | None, settings: dict[str, Any]) -> str:
    state = campaign.fits().state
    # The limit is set once for both, as each fit would otherwise lift it under the other.
    with LIBRARIES.limit(limits=1), ThreadPoolExecutor(1) as pool:
        tested = pool.submit(_backtest, state)
        live = campaign.plan(period, **settings)
    subject = _subject(campaign, live, is_trial=bool(settings))
    live, told = subject.live, subject.told
    country, reviews = country_of(live.state), campaign.reviews()
    ground, choice = view.ground(live.state.park, live.settings), view.choice(told, live.locations)
    return environment().get_template("report.html").render(
        **assets(MAP_STYLES, (*MAP_SCRIPTS, HOME / "static/report.js")),
        name=name,
        made=datetime.now(),
        told=told,
        subject=subject,
        closed=examples(campaign.now_closed(told.plan)),
        data={"ground": ground, "beliefs": view.beliefs(live), "choice": choice},
        country=country,
        plan_map=_plan_map(country, told, live.locations) if country else None,
        tradeoff=charts.tradeoff(live),
        budgets=charts.budgets(live),
        sites=live.advice.sites_in_words if live.advice else [],
        reviews=reviews,
        review_map=review_map(country, reviews[-1]) if country and reviews else None,
        backtest=tested.result(),
    )  # fmt: skip


def _backtest(state: State) -> Backtest:
    if len(state.park.ids) > LARGE:
        return backtest(state, LATEST, SAMPLE)
    return backtest(state, PERIODS, None)


class Subject(NamedTuple):
    """The plan that a report is on."""

    told: Told
    live: Plan
    """The one that would be made now, from which "What if" starts."""
    issued: Issued | None
    """The period's, if it has one."""

    @property
    def is_issued(self) -> bool:
        return self.told.plan is self.issued

    @property
    def differences(self) -> int:
        return self.live.issued().differences(self.issued) if self.issued else 0

    @property
    def is_outdated(self) -> bool:
        return self.is_issued and self.live.issued() != self.issued


def _subject(campaign: Campaign, live: Plan, is_trial: bool) -> Subject:
    issued = campaign.issued_if_any(live.period)
    if is_trial or issued is None or issued.about is None:
        return Subject(Told(live.issued(), live.settings), live, issued)
    if changes := issued.about["changes"]:  # These settings were given for that plan alone.
        with suppress(InputError):  # They may name locations that have since been retired.
            live = campaign.plan(issued.period, **changes)
    return Subject(Told(issued, live.settings), live, issued)


def _plan_map(country: Country, told: Told, ids: list[str]) -> Drawing:
    drawing, position = whole(country, 560), {name: k for k, name in enumerate(ids)}
    targets = {
        position[name]: row[0] for name, row in told.plan.targets.items() if name in position
    }
    middle = np.median([*targets.values()]) if targets else 0
    drawing.fill("light", (i for i, effort in targets.items() if effort <= middle))
    drawing.fill("dark", (i for i, effort in targets.items() if effort > middle))
    drawing.fill("closed", (position[name] for name in told.closed if name in position))
    for walk in told.walks:
        drawing.walk(walk.line)
    for row in told.targets(LABELLED):
        if row["location"] in position:
            drawing.label(row["number"], country.centres[position[row["location"]]])
    return drawing


def review_map(country: Country, review: Review) -> Drawing:
    drawing, planned = whole(country, 480), review.asked > 0
    done = review.done >= ENOUGH * review.asked
    drawing.fill("dark", np.flatnonzero(planned & done))
    drawing.fill("missed", np.flatnonzero(planned & ~done))
    drawing.fill("light", np.flatnonzero(~planned & (review.done > TRACE)))
    return drawing


def whole(country: Country, height: int) -> Drawing:
    return Drawing(country, country.extents.reshape(-1, 2), height)
