"""Which encoding some bytes are in."""

import codecs
import re
from collections.abc import Iterable
from itertools import filterfalse, islice

from ..errors import InputError

# What spreadsheets save text as. A short file could pass for any of dozens of rarer encodings, so
# only one is allowed for the Latin alphabet: with two, "Rivière" comes out as "Rivičre".
ENCODINGS = (
    "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "cp1251",
    "cp1253", "cp1255", "cp1256", "cp874", "cp932", "cp949", "gb18030", "big5hkscs",
)  # fmt: skip
SAMPLE = 2_000  # lines


def likeliest(lines: Iterable[bytes]) -> str | None:
    """None, if they are no text. Only cells that are not plain ASCII are shown to the detector, as
    digits and English words would outvote a few accents."""
    if not (telling := list(islice(filterfalse(is_plain, lines), SAMPLE))):
        return "utf-8"
    import chardet

    cells = dict.fromkeys(re.split(rb"[,;\t\n]", b"\n".join(telling)))
    sample = b" ".join(cell for cell in cells if not is_plain(cell))
    return chardet.detect(sample, include_encodings=ENCODINGS, compat_names=False)["encoding"]


def is_plain(data: bytes) -> bool:
    """It says nothing of its encoding."""
    return data.isascii() and 0 not in data


def read_encoding(name: str, value: object) -> str:
    try:
        b"a".decode(str(value).strip(), "ignore")
    except LookupError, ValueError:
        raise InputError(f'{name} is "{value}". Give one such as utf-8 or cp1250.', name) from None
    return codecs.lookup(str(value).strip()).name


def misread(file: str, encoding: str) -> InputError:
    return InputError(
        f"{file} is not all in the encoding {encoding}. Name another with --encoding, or save it "
        "again as UTF-8.",
        "encoding",
    )
