"""Rendering. Every page is one file, with its scripts and styles inside."""

from base64 import b64encode
from collections.abc import Sequence
from functools import cache
from hashlib import sha256
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from ..campaign.campaign import Campaign
from ..errors import InputError, amount, change, figure, plural
from .wording import plain

HOME = Path(__file__).parent
STYLE = HOME / "static/style.css"
MAP_STYLES = (HOME / "static/vendor/leaflet.css", STYLE)
MAP_SCRIPTS = tuple(HOME / "static" / name for name in ("vendor/leaflet.js", "map.js", "atlas.js"))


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
    env.filters |= {each.__name__: each for each in (amount, figure, change, plural, plain)}
    env.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return env


def assets(
    styles: Sequence[Path], scripts: Sequence[Path] = (), connect: str = "'none'"
) -> dict[str, str]:
    """What base.html embeds, and a policy under which the browser runs and fetches nothing else."""
    code, allowed = "", "'none'"
    if scripts:
        licence = (HOME / "static/vendor/leaflet.LICENSE").read_text("utf-8")
        code = f"/* Leaflet: {licence} */\n" + ";\n".join(p.read_text("utf-8") for p in scripts)
        allowed = f"'sha256-{b64encode(sha256(code.encode()).digest()).decode()}'"
    return {
        "script": Markup(code),
        "style": Markup("\n".join(path.read_text("utf-8") for path in styles)),
        "policy": f"default-src 'none'; script-src {allowed}; style-src 'unsafe-inline'; "
        f"img-src data:; connect-src {connect}; base-uri 'none'; form-action 'none'",
    }


def check_page(campaign: Campaign, out: Path) -> None:
    campaign.check_output(out)
    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{out.name} must end in .html.", "out")
