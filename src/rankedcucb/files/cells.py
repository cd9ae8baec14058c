"""A column's texts, held by Arrow, so that millions of them are small and quick to read.

Arrays pass between Arrow and NumPy as buffers. Arrow's own ways would first load pandas, wherever
that is installed, which takes longer than most commands do.
"""

import zlib
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


class Cells:
    def __init__(self, array: pa.ChunkedArray) -> None:
        self.array = array

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Cells":
        data = "".join(texts).encode(errors="replace")
        sized = texts if data.isascii() else (text.encode(errors="replace") for text in texts)
        ends = np.zeros(len(texts) + 1, np.int32)
        np.cumsum(np.fromiter(map(len, sized), np.int32), out=ends[1:])
        array = pa.StringArray.from_buffers(len(texts), pa.py_buffer(ends), pa.py_buffer(data))
        return cls(pa.chunked_array([array]))

    @classmethod
    def stacked(cls, parts: Sequence["Cells"]) -> "Cells":
        return cls(pa.chunked_array([c for part in parts for c in part.array.chunks], pa.string()))

    @classmethod
    def side_by_side(cls, columns: Sequence["Cells"], between: str = "") -> "Cells":
        glue = cls.of([between]).array[0]
        return cls(pc.binary_join_element_wise(*(column.array for column in columns), glue))

    def __len__(self) -> int:
        return len(self.array)

    def __iter__(self) -> Iterator[str]:
        for chunk in self.array.chunks:
            yield from chunk.to_pylist()

    def __getitem__(self, index: Any) -> Any:
        """One text; or the `Cells` of a slice, a mask or an array of positions."""
        if isinstance(index, slice):
            return Cells(self.array[index])
        if np.ndim(index) == 0:
            return self.array[int(index)].as_py()
        where = np.asarray(index)
        where = np.flatnonzero(where) if where.dtype == bool else where.astype(np.int64)
        positions = pa.Array.from_buffers(pa.int64(), len(where), [None, pa.py_buffer(where)])
        return Cells(self.array.take(positions))

    @cached_property
    def blank(self) -> np.ndarray:
        return _numbers(pc.binary_length(self.array).chunks, np.int32) == 0

    def stripped(self) -> "Cells":
        return Cells(pc.utf8_trim_whitespace(self.array))

    def all_match(self, pattern: str) -> bool:
        return bool(pc.all(pc.match_substring_regex(self.array, pattern)).as_py())

    def floats(self) -> np.ndarray | None:
        """NaN where a cell is blank. None, unless all the others are plain finite numbers."""
        given = ~self.blank
        try:
            cast = (self if given.all() else self[given]).array.cast(pa.float64())
        except pa.ArrowInvalid:
            return None
        if not np.isfinite(numbers := _numbers(cast.chunks, np.float64)).all():
            return None
        if given.all():
            return numbers
        values = np.full(len(self), np.nan)
        values[given] = numbers
        return values

    def distinct(self) -> tuple[list[str], np.ndarray]:
        """The different texts in order of first sight, and each cell's position among them."""
        chunks = self.array.dictionary_encode().chunks
        texts = chunks[-1].dictionary.to_pylist() if chunks else []
        return texts, _numbers([chunk.indices for chunk in chunks], np.int32)

    def cut_at(self, mark: str) -> tuple["Cells", np.ndarray, "Cells"]:
        """What is before each cell's first `mark`; which cells have one; and what follows those."""
        if not pc.any(pc.match_substring(self.array, mark)).as_py():
            return self, np.zeros(len(self), bool), self[:0]
        pairs = pc.split_pattern(self.array, mark, max_splits=1)
        counts = _numbers(pc.list_value_length(pairs).chunks, np.int32)
        pieces, starts, marked = Cells(pc.list_flatten(pairs)), counts.cumsum() - counts, counts > 1
        return pieces[starts], marked, pieces[starts[marked] + 1]

    def checksum(self, so_far: int) -> int:
        """The CRC-32 of all of the texts, end to end."""
        for chunk in filter(len, self.array.chunks):
            _, ends, data = chunk.buffers()
            start, end = np.frombuffer(ends, np.int32)[[chunk.offset, chunk.offset + len(chunk)]]
            so_far = zlib.crc32(memoryview(data)[start:end], so_far)
        return so_far


def _numbers(chunks: Sequence[pa.Array], dtype: Any) -> np.ndarray:
    size = np.dtype(dtype).itemsize
    parts = [
        np.frombuffer(c.buffers()[1], dtype, len(c), c.offset * size) for c in chunks if len(c)
    ]
    return np.concatenate([np.empty(0, dtype), *parts])
