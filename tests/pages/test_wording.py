"""No flag or internal name reaches a page."""

import ast
import re
from pathlib import Path

import pytest

import rankedcucb as rc
from rankedcucb.campaign.settings import Settings
from rankedcucb.options import declared
from rankedcucb.report.wording import plain

SOURCE = Path(rc.__file__).parent
ONLY_IN_A_TERMINAL = ("--out", "--help", "--new-posts")


def texts_in(path):
    """Every string but the docstrings, with its fields filled in."""
    tree = ast.parse(path.read_text("utf-8"))
    documented = {id(node.value) for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    for node in ast.walk(tree):
        if isinstance(node, ast.JoinedStr):
            documented |= set(map(id, node.values))
            yield "".join(
                getattr(p, "value", "") if isinstance(p, ast.Constant) else "X" for p in node.values
            )
        elif (
            isinstance(node, ast.Constant)
            and isinstance(node.value, str)
            and id(node) not in documented
        ):
            yield node.value


def test_every_message_that_names_an_option_can_be_put_in_the_pages_words():
    folders = ("campaign", "files", "model", "solve", "routes", "web")
    paths = [path for folder in folders for path in (SOURCE / folder).rglob("*.py")]
    messages = [text for path in paths for text in texts_in(path) if " " in text]
    assert sum("--" in text for text in messages) > 50
    names = "|".join(name for name in declared(Settings) if "_" in name)
    left = [
        plain(text)
        for text in messages
        if re.search(rf"--[a-z]|\b({names})\b", plain(text))
        and not any(flag in text for flag in ONLY_IN_A_TERMINAL)
    ]
    assert not left


@pytest.mark.parametrize(
    ("message", "words"),
    [
        (
            'step is "--add", which is not a number.',
            '“In steps of” is "--add", which is not a number.',
        ),
        ("If it is right, say --no-finds.", "If it is right, tick “There are no finds to give”."),
        ("Set budget, max_effort", "Set “Budget for a period”, “Most for a location”"),
        ("max_effort.csv has no rows.", "max_effort.csv has no rows."),
    ],
)
def test_options_become_labels_and_users_text_stays(message, words):
    assert plain(message) == words
