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
    def of(cls, texts: Sequence[str]) -> Cells:
        data = "".join(texts).encode(errors="replace")
        sized = texts if data.isascii() else (text.encode(errors="replace") for text in texts)
        ends = np.zeros(len(texts) + 1, np.int32)
        np.cumsum(np.fromiter(map(len, sized), np.int32), out=ends[1:])
        return cls(pa.chunked_array([_strings(ends, data)]))

    @classmethod
    def stacked(cls, parts: Sequence[Cells]) -> Cells:
        return cls(pa.chunked_array([c for part in parts for c in part.array.chunks], pa.string()))

    @classmethod
    def side_by_side(cls, columns: Sequence[Cells], between: str) -> Cells:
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
        empty = [ends[1:] == ends[:-1] for ends in map(_ends, self._chunks)]
        return np.concatenate([np.empty(0, bool), *empty])

    def stripped(self) -> Cells:
        # As signed bytes, those of all white space are at most the space's, in any script.
        if all(_bytes(chunk).min(initial=127) > ord(" ") for chunk in self._chunks):
            return self
        return Cells(pc.utf8_trim_whitespace(self.array))

    def may_have_letters(self) -> bool:
        """Is any byte past the digits and their marks? As unsigned, those of other scripts are."""
        return any(_bytes(chunk).view(np.uint8).max(initial=0) > ord("9") for chunk in self._chunks)

    def all_match(self, pattern: str) -> bool:
        return bool(pc.all(pc.match_substring_regex(self.array, pattern)).as_py())

    def floats(self) -> np.ndarray | None:
        """NaN where a cell is blank. None, unless all the others are plain finite numbers."""
        given = ~self.blank
        numbers, start = np.empty(np.count_nonzero(given)), 0
        for chunk in (self if given.all() else self[given])._chunks:
            try:
                numbers[start : start + len(chunk)] = _numbers(chunk.cast(pa.float64()), float)
            except pa.ArrowInvalid:
                return None
            start += len(chunk)
        if not np.isfinite(numbers).all():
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
        codes = [_numbers(chunk.indices, np.int32) for chunk in chunks if len(chunk)]
        return texts, np.concatenate([np.empty(0, np.int32), *codes])

    def cut_at(self, mark: str) -> tuple[Cells, np.ndarray, Cells]:
        """What is before each cell's first `mark`; which cells have one; and what follows those.

        The mark is one character of ASCII.
        """
        if not any(ord(mark) in _bytes(chunk) for chunk in self._chunks):
            return self, np.zeros(len(self), bool), self[:0]
        halves = [_halves(chunk, mark) for chunk in self._chunks]
        before, marked, after = zip(*halves, strict=True)
        return Cells.stacked(before), np.concatenate(marked), Cells.stacked(after)

    def checksums(self, so_far: tuple[int, int]) -> tuple[int, int]:
        """The CRC-32 of all of the texts, end to end, and that of their lengths."""
        texts, lengths = so_far
        for chunk in self._chunks:
            texts = zlib.crc32(_bytes(chunk).data, texts)
            lengths = zlib.crc32(np.diff(_ends(chunk)).data, lengths)
        return texts, lengths

    @property
    def _chunks(self) -> list[pa.Array]:
        return [chunk for chunk in self.array.chunks if len(chunk)]


def release_unused() -> None:
    """Give the system back the room of texts that are gone. Ten million rows take a gigabyte."""
    pa.default_memory_pool().release_unused()


def _halves(chunk: pa.Array, mark: str) -> tuple[Cells, np.ndarray, Cells]:
    """As `Cells.cut_at`. The same bytes are given more ends, so that each cell becomes three."""
    data, ends = _bytes(chunk), _ends(chunk)
    ends = ends - ends[0]
    marks = np.r_[np.flatnonzero(data == ord(mark)), len(data)]
    first = np.minimum(marks[np.searchsorted(marks, ends[:-1])], ends[1:])
    marked = first < ends[1:]
    cuts = np.r_[np.c_[ends[:-1], first, first + marked].ravel(), len(data)].astype(np.int32)
    pieces = Cells(pa.chunked_array([_strings(cuts, data)]))
    starts = 3 * np.arange(len(chunk))
    return pieces[starts], marked, pieces[starts[marked] + 2]


def _strings(ends: np.ndarray, data: Any) -> pa.Array:
    return pa.StringArray.from_buffers(len(ends) - 1, pa.py_buffer(ends), pa.py_buffer(data))


def _ends(chunk: pa.Array) -> np.ndarray:
    """Where each text starts among the buffer's bytes, and then where the last one ends."""
    return np.frombuffer(chunk.buffers()[1], np.int32, len(chunk) + 1, 4 * chunk.offset)


def _bytes(chunk: pa.Array) -> np.ndarray:
    ends = _ends(chunk)
    return np.frombuffer(chunk.buffers()[2], np.int8)[ends[0] : ends[-1]]


def _numbers(chunk: pa.Array, dtype: Any) -> np.ndarray:
    size = np.dtype(dtype).itemsize
    return np.frombuffer(chunk.buffers()[1], dtype, len(chunk), chunk.offset * size)
