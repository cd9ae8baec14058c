"""Trying plans, and issuing one. A form names a plan by its period, and by what is being tried."""

from ...campaign.importing.receipt import Receipt
from ...campaign.planning.plan import Plan
from ...campaign.planning.publish import replacing
from ...campaign.settings import Settings
from ...campaign.storage.issued import Issued
from ...errors import examples
from ...model.checks import choice
from ...options import declared
from ...report import charts, view
from ...report.told import Told
from ..fragments import fragment
from ..session import Form, Session

TOP_TARGETS = 10


def plan(session: Session, form: Form) -> Form:
    """The trial; or, if the form asks for that, the issued plan."""
    trial = trial_of(session, form)
    held, tried = session.campaign.issued_if_any(trial.period), trial.issued()
    told = Told(held if held and form.get("issued") else tried, trial.settings)
    most = None if form.get("allTargets") else TOP_TARGETS
    return {
        "period": trial.period,
        "issued": held and _contents(held) | _standing(session, held, tried),
        "trial": _contents(tried),
        "values": trial.settings.as_shown(),
        "html": {"summary": fragment("summary", told), "details": fragment("details", told, most)},
        "choice": view.choice(told, trial.locations),
        "beliefs": view.beliefs(trial) if form.get("beliefs") else None,
        "ground": view.ground(trial.state.park, trial.settings) if form.get("ground") else None,
    }


def issued(session: Session, form: Form) -> Form:
    """What can be had of the issued plan, for when no trial can be made."""
    held = session.campaign.issued_if_any(form["period"])
    return {"issued": held and _contents(held)}


def _contents(plan: Issued) -> Form:
    return {
        "routes": bool(plan.routes),
        "onEarth": plan.places is not None,
        "whole": bool(plan.about),
    }


def _standing(session: Session, held: Issued, tried: Issued) -> Form:
    return {
        "day": held.day,
        "differences": tried.differences(held),
        "same": held == tried,
        "closed": examples(session.campaign.now_closed(held)),
    }


def what_if(session: Session, form: Form) -> Form:
    trial = trial_of(session, form)
    question = choice("question", form["question"], ("budgets", "tradeoff", "sites"))
    if question == "sites":
        return {"html": fragment("sites", trial.advice.sites_in_words if trial.advice else [])}
    return {"html": fragment(question, getattr(charts, question)(trial))}


def issue(session: Session, form: Form) -> Form:
    campaign, trial = session.campaign, trial_of(session, form)
    held = campaign.replaced_by(trial)
    notes = [replacing(held, trial.issued())] if held else []

    def make() -> Receipt:
        campaign.issue(trial)
        return Receipt(f"Issued the plan for {trial.period}. Download it below.", notes)

    preview = Receipt(f"Would issue this plan for {trial.period}.", notes)
    return session.offer(form, preview, make) | {"asks": held is not None}


def keep(session: Session, form: Form) -> Form:
    """Make the slider's setting the campaign's."""
    kept = {
        name: value for name, value in _tried(form).items() if name in ("reward_weight", "max_loss")
    }
    return session.shown(session.campaign.set(**kept))


def trial_of(session: Session, form: Form) -> Plan:
    return session.campaign.plan(form.get("period") or None, **_tried(form))


def _tried(form: Form) -> Form:
    tried = form.get("tried") or {}
    given = {name: tried[name] for name in declared(Settings, "plan") if name in tried}
    return {name: "none" if value == "" else value for name, value in given.items()}
