"""CSV files of millions of rows, to and from arrays. Only our own files are read this way."""

import codecs
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import csv

from .cells import Cells


class Coded(NamedTuple):
    """A column of text: its different texts, and each row's position among them."""

    texts: Sequence[str]
    codes: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray) -> Coded:
        return cls(*Cells.of(values.tolist()).distinct())


def write_arrays(path: Path, columns: Mapping[str, np.ndarray | Coded]) -> None:
    """NaN is written as an empty cell. Texts are written as they are, so guard them first."""
    texts = [*columns, *(t for c in columns.values() if isinstance(c, Coded) for t in c.texts)]
    table = pa.Table.from_arrays([_arrow(column) for column in columns.values()], list(columns))
    # Arrow quotes every text or none.
    quoting = "needed" if re.search(r'[,"\r\n]', "".join(texts)) else "none"
    options = csv.WriteOptions(
        batch_size=65_536, eol="\r\n", quoting_style=quoting, quoting_header=quoting
    )
    with path.open("wb") as file:
        # Excel takes a file for UTF-8 only if it has a byte-order mark.
        file.write(b"" if all(map(str.isascii, texts)) else codecs.BOM_UTF8)
        csv.write_csv(table, file, options)


def read_arrays(path: Path, types: Mapping[str, np.dtype]) -> dict[str, np.ndarray | Coded]:
    """Columns whose type is `object` come as `Coded`."""
    wanted = {name: _arrow_type(kind) for name, kind in types.items()}
    with pa.OSFile(str(path)) as file:
        table = csv.read_csv(
            file,
            parse_options=csv.ParseOptions(newlines_in_values=True),
            convert_options=csv.ConvertOptions(column_types=wanted),
        )
    return {
        name: Coded(*Cells(table[name]).distinct()) if kind.hasobject else table[name].to_numpy()
        for name, kind in types.items()
    }


def _arrow_type(kind: np.dtype) -> pa.DataType:
    return pa.string() if kind.hasobject else pa.from_numpy_dtype(kind)


def _arrow(column: np.ndarray | Coded) -> pa.Array | pa.ChunkedArray:
    """By way of buffers, for the reason that `cells` gives."""
    if isinstance(column, Coded):
        return Cells.of(column.texts)[column.codes].array
    kind = _arrow_type(column.dtype)
    if kind == pa.bool_():
        data = np.packbits(column, bitorder="little")
    elif kind == pa.date32():
        data = column.astype(np.int32)
    else:
        data = np.ascontiguousarray(column).view(np.uint8)
    given = np.packbits(column == column, bitorder="little")
    return pa.Array.from_buffers(kind, len(column), [pa.py_buffer(given), pa.py_buffer(data)])
