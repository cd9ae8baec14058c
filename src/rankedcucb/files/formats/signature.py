"""Handing files to GDAL. It goes by content, and some of its formats can point at other files or at
the network. So it gets only a file that starts as its extension says."""

import re
import shutil
import tempfile
from pathlib import Path


def if_it_starts(
    path: Path, signature: bytes, scratch: Path, beside: tuple[str, ...]
) -> list[Path]:
    """`signature` is a pattern. `beside` are the extensions of the files that belong to it."""
    with path.open("rb") as file:
        if not re.match(signature, file.read(4_096), re.DOTALL):
            return []
    if not re.search("[!;?]", str(path.resolve())):
        return [path.resolve()]
    # pyogrio would take that path for a URL, or for a file inside an archive.
    copy = Path(tempfile.mkdtemp(dir=scratch), re.sub("[!;?]", "_", path.name))
    for file_name in path.parent.iterdir():
        if file_name.stem == path.stem and file_name.suffix.lower() in beside:
            shutil.copy(file_name, copy.with_suffix(file_name.suffix))
    return [copy]
