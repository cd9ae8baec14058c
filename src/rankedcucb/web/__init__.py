"""The local app: all that the commands do for a park, in a browser. It needs the web extra."""

from ..errors import needs_extra

with needs_extra("web", "The local app"):
    import starlette  # noqa: F401
    import uvicorn  # noqa: F401
