"""What the page can ask for. Each action is one call on the campaign, and a view of the result."""

import io
import re
import tempfile
import zipfile
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

from ..campaign.campaign import Campaign
from ..campaign.importing.options import RecordOptions
from ..campaign.settings import Settings
from ..errors import InputError
from ..files.dialect import Dialect
from ..files.formats import WRITTEN
from ..files.preview import preview
from ..model.checks import choice
from ..options import as_typed
from ..report import view
from ..report.page import write_report
from ..report.templating import environment
from .uploads import Uploads

Form = dict[str, Any]
# Only these reach the campaign. None is a path, and `crs` is cut down to a code.
READING = tuple(as_typed(Dialect))
SETTINGS = (*as_typed(Settings), "map_id", *READING)
LOG = (*as_typed(RecordOptions, "log"), *READING)
TRACKS = (*as_typed(RecordOptions, "tracks"), *READING)
TOP_TARGETS = 15


class Actions:
    def __init__(self, path: Path, uploads: Uploads) -> None:
        self.path, self.uploads = path, uploads

    @cached_property
    def campaign(self) -> Campaign:
        return Campaign(self.path)

    def state(self, form: Form) -> Form:
        if not self.path.exists():
            return {"status": None}
        return {
            "status": self.campaign.status(),
            "columns": list(self.campaign.state().park.locations.cells),
        }

    def preview(self, form: Form) -> Form:
        (path,) = self.uploads.paths(form["file"])
        names, rows = preview(
            path, _only(form, ["crs"]).get("crs"), Dialect.taken_from(_only(form, READING))
        )
        return {"names": names, "rows": rows if form.get("rows") else []}

    def save(self, form: Form) -> Form:
        """Create the campaign, or change its settings."""
        table, shapes = (self.uploads.paths(form.get(name)) for name in ("locations", "map"))
        given: Form = _only(form, SETTINGS) | {"map": next(iter(shapes), None)}
        if self.path.exists():
            answer = asdict(self.campaign.set(next(iter(table), None), **given))
        else:
            self.campaign = Campaign.create(self.path, table[0], **given)
            answer = {"summary": f"Created {self.path.name}.", "notes": self.campaign.notes}
        self.uploads.discard(table + shapes)
        return answer

    def record(self, form: Form) -> Form:
        log, tracks, events = (self.uploads.paths(form.get(n)) for n in ("log", "tracks", "events"))
        if log:
            receipt = self.campaign.record(log[0], **_only(form, LOG))
        else:
            receipt = self.campaign.record_tracks(tracks, events, **_only(form, TRACKS))
        if not form.get("dry_run"):
            self.uploads.discard(log + tracks + events)
        return asdict(receipt)

    def undo(self, form: Form) -> Form:
        return asdict(self.campaign.undo())

    def mark(self, form: Form) -> Form:
        return asdict(self.campaign.set_rule(form["location"], form["rule"]))

    def plan(self, form: Form) -> Form:
        plan = self.campaign.plan(**_only(form, ["reward_weight"]))
        parts, show = view.parts(plan), environment().get_template("plan.html").module
        html = {
            "summary": show.summary(plan, parts["unit"], parts["top"]),  # type: ignore[attr-defined]
            "benefits": show.benefit_chart(parts["series"], parts["benefits"], parts["most"]),  # type: ignore[attr-defined]
            "targets": show.targets(view.targets(plan, TOP_TARGETS), parts["unit"]),  # type: ignore[attr-defined]
        }
        return {
            "html": html,
            "choice": view.choice(plan),
            "ground": form.get("ground") and view.ground(plan),
        }

    def download(self, form: Form) -> tuple[str, bytes]:
        """A file's name and content. Several files come as one zip."""
        suffix, settings = (
            choice("format", form["format"], (*WRITTEN, ".html")),
            _only(form, ["reward_weight"]),
        )
        plan = self.campaign.plan(**settings)
        with tempfile.TemporaryDirectory() as name:
            if suffix == ".html":
                write_report(self.campaign, Path(name, f"report-{plan.period}.html"), **settings)
            else:
                self.campaign.issue(plan, Path(name, f"plan-{plan.period}{suffix}"))
            first, *others = sorted(Path(name).iterdir())
            if not others:
                return first.name, first.read_bytes()
            with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
                for path in (first, *others):
                    archive.write(path, path.name)
            return f"plan-{plan.period}.zip", content.getvalue()


NAMES = ("state", "preview", "save", "record", "undo", "mark", "plan", "download")


def _only(form: Form, names: Any) -> Form:
    given = {name: form[name] for name in names if form.get(name) not in (None, "")}
    # A free-form coordinate system can name files for the projection library to open.
    if not re.fullmatch(r"(\w+:)?\w+", str(given.get("crs", "none"))):
        raise InputError(f'crs is "{given["crs"]}". Give a code such as EPSG:32737.', "crs")
    return given
