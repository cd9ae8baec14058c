"""The page for outsiders. It is made from an `Overview` alone, which holds only sums."""

from datetime import datetime

from ..campaign.campaign import Campaign
from ..campaign.planning.overview import overview
from . import charts
from .templating import STYLE, assets, environment


def share_page(campaign: Campaign, name: str, span: str | None) -> str:
    state = campaign.fits().state
    sums = overview(state, None if span is None else str(span))
    points = sums.points
    return environment().get_template("share.html").render(
        **assets([STYLE]),
        name=name,
        made=datetime.now(),
        sums=sums,
        driven_weight=state.settings.driven_weight,
        efforts=charts.series([point.effort for point in points], len(points)),
        rates=charts.series([point.rate[2] for point in points if point.rate], len(points)),
    )  # fmt: skip
