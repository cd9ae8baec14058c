"""Rendering. Every page is one file, with its scripts and styles inside."""

from base64 import b64encode
from functools import cache
from hashlib import sha256
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from ..errors import amount, change, figure, plural

HOME = Path(__file__).parent
STYLES = (HOME / "static/vendor/leaflet.css", HOME / "static/style.css")
SCRIPTS = (HOME / "static/vendor/leaflet.js", HOME / "static/map.js")


@cache
def environment(*folders: Path) -> Environment:
    """Templates from here and from `folders`. All that is put into them is escaped."""
    env = Environment(
        loader=FileSystemLoader([HOME / "templates", *folders]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    env.filters |= {"amount": amount, "figure": figure, "change": change, "plural": plural}
    env.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return env


def assets(script: Path, *styles: Path, connect: str = "'none'") -> dict[str, str]:
    """What base.html embeds, and a policy under which the browser runs and fetches nothing else."""
    licence = (HOME / "static/vendor/leaflet.LICENSE").read_text("utf-8")
    code = f"/* Leaflet: {licence} */\n" + ";\n".join(
        p.read_text("utf-8") for p in (*SCRIPTS, script)
    )
    digest = b64encode(sha256(code.encode()).digest()).decode()
    return {
        "script": Markup(code),
        "style": Markup("\n".join(path.read_text("utf-8") for path in (*STYLES, *styles))),
        "policy": f"default-src 'none'; script-src 'sha256-{digest}'; style-src 'unsafe-inline'; "
        f"img-src data:; connect-src {connect}; base-uri 'none'; form-action 'none'",
    }
