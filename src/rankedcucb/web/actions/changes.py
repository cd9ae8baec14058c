"""Changes to the records. Each is previewed, and made only when that preview is confirmed."""

from functools import partial

from ...campaign.importing.options import RecordOptions
from ...errors import InputError
from ...options import as_typed
from ..session import Form, Session, only
from .files import READING


def record(session: Session, form: Form) -> Form:
    campaign, uploads, use = session.campaign, session.uploads, "log" if "log" in form else "tracks"
    options = only(form, [*(n for n in as_typed(RecordOptions, use) if n != "dry_run"), *READING])
    if use == "tracks":
        files = uploads.paths(form.get("tracks")), uploads.paths(form.get("events"))
        if not any(files):
            raise InputError("Choose the files of tracks, of events, or both.", "tracks")
        change = partial(campaign.record_tracks, *files, **options)
    elif (log := uploads.one(form["log"], "log")) is None:
        raise InputError("Choose the file of the log.", "log")
    else:
        change = partial(campaign.record, log, **options)
    return session.offer(form, change(dry_run=True), change)


def withdraw(session: Session, form: Form) -> Form:
    change = partial(session.campaign.withdraw, form["number"])
    return session.offer(form, change(dry_run=True), change)


def undo(session: Session, form: Form) -> Form:
    return session.offer(form, session.campaign.undo(dry_run=True), session.campaign.undo)


def mark(session: Session, form: Form) -> Form:
    """Its button says all that it does, and loses nothing, so it needs no preview."""
    return session.shown(session.campaign.set_rule(form["location"], form["rule"]))


def confirm(session: Session, form: Form) -> Form:
    return session.shown(session.confirm(form["ticket"]))
