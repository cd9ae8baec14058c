"""Looking back, and at other people's plans."""

from ...errors import InputError
from ...report.page import review_map
from ...report.sheets import country_of
from ..fragments import fragment
from ..session import Form, Session, only
from .files import READING


def reviews(session: Session, form: Form) -> Form:
    state, rows = session.campaign.fits().state, session.campaign.reviews()
    country = country_of(state) if rows else None
    drawing = review_map(country, rows[-1]) if country else None
    return {"html": fragment("reviews", rows, drawing, state.settings.unit)}


def backtest(session: Session, form: Form) -> Form:
    return {"html": fragment("sentences", session.campaign.backtest().summary)}


def score(session: Session, form: Form) -> Form:
    if (path := session.uploads.one(form.get("plan"), "plan")) is None:
        raise InputError("Choose the file of the plan.", "plan")
    options = only(form, ["period", "location", "effort", *READING])
    return {"html": fragment("scores", session.campaign.score(path, **options))}
