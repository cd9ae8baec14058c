"""Commands that lead to a browser: report and serve."""

import signal
import sys
from pathlib import Path

from ..errors import InputError
from . import show
from .common import NO_PLAN_SETTINGS, ForOnePlan


def report(
    campaign: Path,
    /,
    *,
    out: Path = Path("report.html"),
    period: str | None = None,
    title: str | None = None,
    share: bool = False,
    settings: ForOnePlan = NO_PLAN_SETTINGS,
) -> None:
    """Write the report on a plan, as one page with a map that opens without a network.

    It is on the issued plan, if the period has one and no setting is given.

    Args:
        campaign: The campaign file.
        out: The page to write. Default: report.html.
        period: The period to plan. Default: the one after the last record.
        title: The park's name. Default: the campaign file's.
        share: Write the page for outsiders, which names no place and holds no plan. The period
            may then be a year, or a span such as 2025-07..2026-06. Default: the last year.
    """
    from ..report.page import write_report

    show.say(f"Wrote {write_report(campaign, out, period, title, share, **vars(settings))}.")


def serve(campaign: Path = Path("park.campaign"), /, *, port: int = 0) -> None:
    """Do all of this in a browser, on this computer only.

    Args:
        campaign: The campaign to open, or to create. Default: park.campaign.
        port: Default: any that is free.
    """
    from ..web.server import serve

    def announce(link: str) -> None:
        show.tell(
            f"Serving {campaign}. Open this link in a browser, and press Ctrl+C here to stop:"
        )
        print(link, flush=True)

    if not 0 <= port < 2**16:
        raise InputError(f"port is {port}. It must lie between 0 and 65535.")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # So that uploads are cleared away.
    serve(campaign, port, announce)
