"""Parts of the page that the server renders. The templates escape users' text."""

from pathlib import Path
from typing import Any

from ..report.templating import environment

HOME = Path(__file__).parent


def fragment(name: str, *arguments: Any) -> str:
    """From the macro of that name, in fragments.html."""
    macros = environment(HOME / "templates").get_template("fragments.html").module
    return str(getattr(macros, name)(*arguments))
