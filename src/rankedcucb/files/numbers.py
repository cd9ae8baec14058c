"""Numbers as people type them."""

import re
from contextlib import suppress

import numpy as np

from ..errors import InputError
from .column import Column, plain

YES = {
    "yes", "y", "true", "t", "x", "oui", "si", "sí", "sim", "ja", "ya", "vrai", "wahr", "present",
}  # fmt: skip
NO = {"no", "n", "false", "f", "non", "não", "nein", "tidak", "faux", "falsch", "absent"}
MISSING = {"", "na", "n/a", "nan", "null", "none", "-", "--", "—", "?", "#n/a"}
_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_WITH_MARK = {
    mark: re.compile(
        rf"[-+]?(\d*|[1-9]\d{{0,2}}([{other} '’]\d{{3}})+|[1-9]\d?([{other}]\d\d)+[{other}]\d{{3}})"
        rf"([{mark}]\d*)?(e[-+]?\d+)?"
    )
    for mark, other in (".,", ",.")
}
_LISTS = re.compile(r"(ranger|member|team|observer|scout|staff|\bid|_id|code)s?$")
"""Headers under which "3,7" is two people or things, and no number."""
_UNIT = re.compile(r"(.*\d) ?([^\W\d]+[23]?\.?|%|°)")


def decimal_hint(header: list[str], rows: list[list[str]], separator: str) -> str:
    """The `Column.decimal` that these rows of a file suggest."""
    lists = {k for k, name in enumerate(header) if _LISTS.search(plain(name))}
    marks = _marks_shown({c.strip() for row in rows for k, c in enumerate(row) if k not in lists})
    if separator == ";":
        return "," if marks == {","} else ";"
    if marks == {","}:  # That may be a list, such as "3,7", so it cannot make thousands of 2.345.
        return ";"
    return "." if marks == {"."} else ""


def read_numbers(
    column: Column, fix: str, signed: bool = False, blank: bool = False, yes_no: bool = False
) -> np.ndarray:
    """The column's numbers. `fix` says what to enter; empty cells are NaN where `blank` allows."""
    values = column.cells.floats() if column.decimal in ("", ".", "point") else None
    if values is None:
        texts, codes = column.cells.distinct()
        texts = _without_unit([plain(text).replace("−", "-") for text in texts])
        mark = _decimal_mark(column, texts, codes)
        values = np.array([_value(text, mark, yes_no) for text in texts])[codes]
        column.refuse_past_spare(np.isinf(values), f"is not a number. {fix}")
        values[np.isinf(values)] = np.nan
    if not blank:
        column.refuse(column.cells.blank, f"is empty. {fix}")
        column.refuse(np.isnan(values), f"is not a number. {fix}")
    if not signed:
        column.refuse(values < 0, f"is negative. {fix}")
    column.refuse_past_spare((values > 1e15) | (values < -1e15), f"is too large to be real. {fix}")
    values += 0.0  # No negative zero.
    return values


def read_number(text: str, option: str) -> float:
    """One number from an option. A percent sign divides it by 100."""
    body = plain(text).removesuffix("%").strip()
    if _EITHER.fullmatch(body) and "," in body:
        raise InputError(
            f'{option} is "{text}", which can be read two ways. Write it without a comma.',
            option,
        )
    if not np.isfinite(value := _value(body, ".", False)):
        raise InputError(f'{option} is "{text}", which is not a number.', option)
    return value / 100 if text.strip().endswith("%") else value


def _marks_shown(texts: set[str] | list[str]) -> set[str]:
    """The decimal marks in numbers that can be read only one way."""
    return {
        mark
        for text in texts
        for mark, other in (".,", ",.")
        if _WITH_MARK[mark].fullmatch(text) and not _WITH_MARK[other].fullmatch(text)
    }


def _decimal_mark(column: Column, texts: list[str], codes: np.ndarray) -> str:
    """How to read cells such as 1,234 or 1.234."""
    if column.decimal in ("point", "comma"):
        return "." if column.decimal == "point" else ","
    doubtful = [k for k, text in enumerate(texts) if _EITHER.fullmatch(text)]
    if not doubtful:
        return "."
    shown = _marks_shown(texts)
    if len(shown) == 1:
        return shown.pop()
    if not shown and column.decimal in (".", ","):
        return column.decimal
    usual = "," if column.decimal == ";" else "."
    for k in doubtful:
        if shown or usual not in texts[k]:
            whole, part = re.split("[.,]", texts[k])
            raise column.error(
                int((codes == k).argmax()),
                f"could be {whole}{part} or {whole} and a fraction. "
                "Say which mark is the decimal one: --decimal point or --decimal comma.",
                "decimal",
            )
    return usual


def _without_unit(texts: list[str]) -> list[str]:
    """Drop a unit that every number but 0 carries. Mixed units stay, and are then refused."""
    split = [_UNIT.fullmatch(text) for text in texts]
    units = {
        m[2] if m else None for m, t in zip(split, texts, strict=True) if t not in MISSING | {"0"}
    }
    if len(units) != 1 or units & {"k", "e"}:
        return texts
    return [match[1] if match else text for match, text in zip(split, texts, strict=True)]


def _value(text: str, mark: str, yes_no: bool) -> float:
    """NaN for a missing value, and infinity for one that is no number."""
    if text in MISSING:
        return np.nan
    if yes_no and (word := text.rstrip(".")) in YES | NO:
        return float(word in YES)
    for decimal in (mark, "," if mark == "." else "."):
        if _WITH_MARK[decimal].fullmatch(text):
            with suppress(ValueError):
                return float(re.sub(rf"[^-+e\d{decimal}]", "", text).replace(decimal, "."))
    return np.inf
