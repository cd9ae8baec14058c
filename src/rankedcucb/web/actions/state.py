"""What every tab shows of the campaign."""

from dataclasses import asdict

from ...campaign.settings import Settings
from ...campaign.storage.state import State
from ...errors import plural
from ..fragments import fragment
from ..session import NO_CAMPAIGN, Form, Session

PERIODS_BACK, PERIODS_AHEAD = 12, 12  # that are listed. Any other can be typed.


def state(session: Session, form: Form) -> Form:
    # The version comes first: if a command runs meanwhile, the page is refused and asks again.
    if (version := session.version) == NO_CAMPAIGN:
        return {"version": version, "exists": False, "values": Settings().as_shown()}
    campaign = session.campaign
    status, held = campaign.status(), campaign.fits().state
    land, last = held.park.terrain and held.park.terrain.land, status["last_change"]
    column = held.park.locations.header.find
    return {
        "version": version,
        "exists": True,
        "demo": session.demo is not None,
        "status": f"{plural(status['locations'], 'location')}, "
        f"{plural(status['periods'], 'period')} recorded, {plural(status['total_finds'], 'find')}.",
        "last": session.in_page_words(last["summary"]),
        "canUndo": last["kind"] != "init",
        "values": held.settings.as_shown(),
        "rank": [[column(name, "rank") for name in tier] for tier in held.settings.rank],
        "features": [column(name, "features") for name in held.settings.features],
        "posts": [asdict(post) for post in land.posts] if land else [],
        "held": {
            "elevation": bool(land and land.heights is not None),
            "barriers": bool(land and land.barriers),
            "trails": bool(land and land.trails),
        },
        "imports": fragment("imports", campaign.imports()),
        **_periods(held, campaign.periods_with_plans()),
    }


def _periods(held: State, issued: list[str]) -> Form:
    """Those to choose from, and the one to start with: the present one, while it is under way."""
    calendar, coming = held.settings.calendar, held.next_period
    present = int(calendar.period(held.today))
    near = {*range(coming - PERIODS_BACK, coming + PERIODS_AHEAD), present, present + 1}
    listed = {}
    for label in sorted({*map(calendar.label, near), *issued}):
        marks = {"under way": label == calendar.label(present), "issued": label in issued}
        said = ", ".join(mark for mark, holds in marks.items() if holds)
        listed[label] = calendar.in_words(label) + (f" ({said})" if said else "")
    under_way = coming == present + 1 and calendar.label(present) in issued
    return {
        "periods": list(listed.items()),
        "period": calendar.label(present if under_way else coming),
    }
