"""Sets of options, as the command line takes them."""

from dataclasses import field, make_dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from ..campaign.importing.options import GroundFiles, RecordOptions
from ..campaign.settings import Settings
from ..files.dialect import Dialect
from ..options import Option, as_typed

if TYPE_CHECKING:
    from ..campaign.campaign import Campaign

TYPES = {"flag": bool, "texts": list[str] | None}


def _typed_in(name: str, options: dict[str, Option]) -> Any:
    """A dataclass that keeps what was typed for each option. The campaign reads the values."""
    fields = []
    for key, o in options.items():
        choices = f" Choices: {', '.join(o.choices)}." if o.choices else ""
        hint = Annotated[TYPES.get(o.kind, str | None), Parameter(help=o.help + choices)]  # type: ignore[valid-type]
        fields.append((key, hint, field(default=False if o.kind == "flag" else None)))
    return make_dataclass(name, fields, frozen=True, namespace={"__module__": __name__})


NO_SETTINGS = _typed_in("AllSettings", as_typed(Settings))()
NO_PLAN_SETTINGS = _typed_in("ForOnePlan", as_typed(Settings, "plan"))()
NO_RECORD_OPTIONS = _typed_in("Recording", as_typed(RecordOptions))()
NO_GROUND = _typed_in("Ground", as_typed(GroundFiles))()
PLAIN = _typed_in("Reading", as_typed(Dialect))()

if TYPE_CHECKING:
    type AllSettings = Any
    type ForOnePlan = Any
    type Recording = Any
    type Reading = Any
    type Ground = Any
else:
    AllSettings = Annotated[type(NO_SETTINGS), Parameter(name="*", group="Settings")]
    ForOnePlan = Annotated[
        type(NO_PLAN_SETTINGS), Parameter(name="*", group="Settings for this plan only")
    ]
    Ground = Annotated[type(NO_GROUND), Parameter(name="*", group="For routes")]
    Recording = Annotated[type(NO_RECORD_OPTIONS), Parameter(name="*")]
    Reading = Annotated[
        type(PLAIN), Parameter(name="*", group="For files that can be read two ways")
    ]


def opened(path: Path) -> Campaign:
    from ..campaign.campaign import Campaign

    return Campaign(path)
