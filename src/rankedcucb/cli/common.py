"""Options that several commands take."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from ..campaign.options import Options, PlanOptions
from ..files.dialect import Dialect

if TYPE_CHECKING:
    from ..campaign.campaign import Campaign

Settings = Annotated[Options, Parameter(name="*", group="Settings")]
ForOnePlan = Annotated[PlanOptions, Parameter(name="*", group="Settings for this plan only")]
Reading = Annotated[Dialect, Parameter(name="*", group="For files that can be read two ways")]
NO_OPTIONS, NO_PLAN_OPTIONS, PLAIN = Options(), PlanOptions(), Dialect()


def opened(path: Path) -> "Campaign":
    from ..campaign.campaign import Campaign

    return Campaign(path)
