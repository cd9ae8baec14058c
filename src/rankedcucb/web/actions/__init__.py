"""What the page can ask for. Each action takes the session and a form, and gives an answer."""

from . import changes, checks, downloads, files, plans, setup, state

ANY_VERSION = (
    state.state,
    files.columns,
    files.layers,
    files.posts,
    files.discard,
    changes.confirm,
)
"""They do not rest on what the page showed; or, as `confirm` does, they check that themselves."""
AS_SEEN = (
    setup.draft, setup.create, setup.settings, setup.demo, setup.restore,
    changes.record, changes.withdraw, changes.undo, changes.mark,
    plans.plan, plans.what_if, plans.issue, plans.issued, plans.keep,
    checks.reviews, checks.backtest, checks.score,
    downloads.download, downloads.share, downloads.export, downloads.demo_files,
)  # fmt: skip
ACTIONS = {action.__name__: action for action in (*ANY_VERSION, *AS_SEEN)}
