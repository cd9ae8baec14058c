"""Files to take away. None of these changes the campaign."""

import io
import zipfile
from pathlib import Path
from typing import NamedTuple

from ...errors import InputError
from ...files.formats import FOR_ROUTES, WRITTEN
from ...model.checks import choice
from ...report.page import write_report
from ...report.sheets import write_sheets
from ..session import Form, Session
from .plans import trial_of


class Download(NamedTuple):
    name: str
    content: bytes


def download(session: Session, form: Form) -> Download:
    """Of the issued plan; or of the trial, under a name that says so. Papers are only ever of the
    issued one, so that nobody walks a plan that the campaign does not know of."""
    campaign = session.campaign
    what = choice("what", form["what"], ("plan", "routes", "sheets", "report"))
    is_trial = not form.get("issued") and what in ("plan", "routes")
    plan = trial_of(session, form).issued() if is_trial else campaign.issued(form["period"])
    stem = f"{'trial-' if is_trial else ''}{what}-{plan.period}"
    with session.folder() as folder:
        if what == "plan":
            campaign.write(plan, out=folder / (stem + choice("format", form["format"], WRITTEN)))
        elif what == "routes":
            campaign.write(
                plan, routes=folder / (stem + choice("format", form["format"], FOR_ROUTES))
            )
        elif what == "sheets":
            write_sheets(campaign, folder / f"{stem}.html", plan.period)
        else:
            write_report(campaign, folder / f"{stem}.html", plan.period)
        return _packed(folder, stem)


def share(session: Session, form: Form) -> Download:
    with session.folder() as folder:
        write_report(
            session.campaign, folder / "overview.html", form.get("period") or None, share=True
        )
        return _packed(folder, "overview")


def export(session: Session, form: Form) -> Download:
    with session.folder() as folder:
        session.campaign.export(folder / "all")
        return _packed(folder / "all", f"{session.path.stem}-data")


def demo_files(session: Session, form: Form) -> Download:
    if session.demo is None:
        raise InputError("Open the demo park first.")
    return _packed(session.demo.parent / "park", "synthetic-park")


def _packed(folder: Path, stem: str) -> Download:
    """Several files come as one zip."""
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    if len(files) == 1:
        return Download(files[0].name, files[0].read_bytes())
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for path in files:
            archive.write(path, path.relative_to(folder))
    return Download(f"{stem}.zip", content.getvalue())
