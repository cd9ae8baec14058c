"""The report: one HTML file that makes no network request."""

from os import PathLike
from pathlib import Path
from typing import Any

from ..campaign.campaign import Campaign
from ..errors import InputError
from ..files.output import whole_file
from . import view
from .charts import tradeoff_chart
from .templating import HOME, assets, environment

LARGE = 2_000  # locations, past which the backtest takes only the latest periods


def write_report(
    campaign: Campaign | str | PathLike[str],
    out: str | PathLike[str],
    period: str | None = None,
    title: str | None = None,
    **settings: Any,
) -> Path:
    """Write the report on a campaign's plan. `period` and `settings` are as for `Campaign.plan`."""
    campaign, out = campaign if isinstance(campaign, Campaign) else Campaign(campaign), Path(out)
    campaign.check_output(out)
    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{out.name} must end in .html.", "out")
    plan = campaign.plan(period, **settings)
    sheets: dict[str, list[dict[str, Any]]] = {name: [] for name in plan.problem.rules.sectors}
    for row in view.targets(plan):
        sheets.setdefault(row["sector"], []).append(row)
    page = environment().get_template("report.html").render(
        **assets(HOME / "static/report.js"),
        **view.parts(plan),
        name=title or campaign.path.stem,
        best=view.targets(plan, 10),
        data={"ground": view.ground(plan), "choice": view.choice(plan)},
        chart=tradeoff_chart(plan),
        reviews=campaign.reviews()[-12:],
        backtest=campaign.backtest(24 if len(plan.locations) <= LARGE else 6),
        sheets=sheets,
    )  # fmt: skip
    with whole_file(out) as draft:
        draft.write_bytes(page.encode())
    return out
