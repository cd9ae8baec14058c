"""Spread a budget of effort over locations, learn from what is found, and favour ranked groups."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .version import VERSION

if TYPE_CHECKING:
    from ._api import *  # noqa: F403

__version__ = VERSION


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that commands which need no numbers start at once.
    api = import_module("._api", __name__)
    if name == "__all__" or name in api.__all__:
        globals()[name] = getattr(api, name)
        return globals()[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__getattr__("__all__"), "__version__"]
