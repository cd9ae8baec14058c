"""The app's one page. Its forms follow from the declarations of the options."""

from ..campaign.importing.options import GroundFiles, RecordOptions
from ..campaign.settings import NOT_ON_FOOT, Settings
from ..files.dialect import Dialect
from ..files.formats import FOR_ROUTES, WRITTEN
from ..options import Option, declared, typed
from ..report.templating import MAP_SCRIPTS, MAP_STYLES, assets, environment
from ..report.wording import CONTROLS
from .fragments import HOME

SCRIPTS = ("server", "forms", "tables", "setup", "record", "plan", "checks", "page")
BLANK = ("closed", "require", "floors")
"""For one plan, these add to what is stored. So their fields start empty."""


def page(name: str) -> str:
    scripts = [*MAP_SCRIPTS, *(HOME / f"static/{script}.js" for script in SCRIPTS)]
    for_one_plan = declared(Settings, "plan")
    return environment(HOME / "templates").get_template("app.html").render(
        **assets([*MAP_STYLES, HOME / "static/app.css"], scripts, connect="'self'"),
        name=name,
        data={},
        labels=CONTROLS,
        settings=declared(Settings),
        not_on_foot=NOT_ON_FOOT,
        tried={name: o for name, o in for_one_plan.items() if name not in BLANK and _is_limit(o)},
        added={name: for_one_plan[name] for name in BLANK},
        record_defaults={name: typed(name, value) for name, value in vars(RecordOptions()).items()},
        ground=declared(GroundFiles),
        reading=declared(Dialect),
        log_options=declared(RecordOptions, "log"),
        track_options=declared(RecordOptions, "tracks"),
        plan_formats=WRITTEN,
        route_formats=FOR_ROUTES,
    )  # fmt: skip


def _is_limit(option: Option) -> bool:
    return option.topic in ("effort", "ground") and option.kind == "text" and option.form != "own"
