"""Tables as bytes, column by column, with nothing lost.

A line of JSON describes the columns, and each follows, compressed. Numbers with few decimals are
kept as differences of whole numbers, which for a track are a byte or two.
"""

import json
import zlib
from typing import Any

import numpy as np

from ...threads import each

CHUNK = 32_768  # values at a time, which then stay in the cache
SCALES = (1, 10, 1_000, 1_000_000)


def pack(table: np.ndarray) -> bytes:
    packed = each(_squeezed, [table[name] for name in table.dtype.names or ()])
    columns, parts = zip(*packed, strict=True)
    head = {"dtype": table.dtype.descr, "rows": len(table), "columns": columns}
    return b"".join([json.dumps(head).encode(), b"\n", *parts])


def unpack(data: bytes) -> np.ndarray:
    start = data.index(b"\n") + 1
    head = json.loads(data[:start])
    dtype = np.dtype([tuple(field) for field in head["dtype"]])
    if "columns" not in head:  # Some files hold their rows as they stand in memory.
        return np.frombuffer(data, dtype, offset=start)
    table = np.empty(head["rows"], dtype)
    jobs = []
    for name, column in zip(dtype.names or (), head["columns"], strict=True):
        part, start = memoryview(data)[start : start + column["bytes"]], start + column["bytes"]
        jobs.append((table[name], column, part))
    each(lambda job: _unpack_into(*job), jobs)
    return table


def _squeezed(values: np.ndarray) -> tuple[dict[str, Any], bytes]:
    described, data = _packed(values)
    # Planes of bytes have long runs and skewed counts, and little else that a search could find.
    squeezer = zlib.compressobj(1, strategy=zlib.Z_RLE if "scale" in described else 0)
    squeezed = squeezer.compress(data.data) + squeezer.flush()
    return described | {"bytes": len(squeezed)}, squeezed


def _packed(values: np.ndarray) -> tuple[dict[str, Any], np.ndarray]:
    if values.dtype.kind == "O":
        texts = {text: k for k, text in enumerate(dict.fromkeys(values))}
        return {"texts": list(texts)}, np.array([texts[text] for text in values], "<i4")
    if values.dtype.str in ("<i4", "<f8"):
        for scale in SCALES:
            if (planes := _planes(values, scale)) is not None:
                return {"scale": scale, "width": len(planes)}, planes.ravel()
    return {}, np.ascontiguousarray(values)


def _planes(values: np.ndarray, scale: int) -> np.ndarray | None:
    """(bytes, values): the steps from each value to the next, in whole numbers of so many parts.

    None, if that would lose anything. The rows that are not needed are never written to, and so
    take no memory.
    """
    planes, width, previous = np.zeros((8, len(values)), np.uint8), 1, 0
    for start in range(0, len(values), CHUNK):
        chunk = values[start : start + CHUNK].astype(float)
        whole = np.rint(chunk * scale)
        if not (np.abs(chunk).max() < 1e12 and (whole / scale == chunk).all()):
            return None
        steps, previous = np.diff(whole.astype("<i8"), prepend=previous), int(whole[-1])
        folded = (steps << 1) ^ (steps >> 63)  # Small steps either way become small numbers.
        needed = (int(folded.max()).bit_length() + 7) // 8
        planes[:needed, start : start + CHUNK] = folded.view(np.uint8).reshape(-1, 8).T[:needed]
        width = max(width, needed)
    return planes[:width]


def _unpack_into(values: np.ndarray, column: dict[str, Any], squeezed: memoryview) -> None:
    data = zlib.decompress(squeezed)
    if "texts" in column:
        values[:] = np.array(column["texts"], object)[np.frombuffer(data, "<i4")]
    elif "scale" not in column:
        values[:] = np.frombuffer(data, values.dtype)
    else:
        planes = np.frombuffer(data, np.uint8).reshape(column["width"], len(values))
        _from_planes(values, planes, column["scale"])


def _from_planes(values: np.ndarray, planes: np.ndarray, scale: int) -> None:
    previous = 0
    for start in range(0, len(values), CHUNK):
        part = slice(start, start + CHUNK)
        folded = planes[0, part].astype(np.int64)
        for k in range(1, len(planes)):
            folded |= planes[k, part].astype(np.int64) << 8 * k
        whole = previous + ((folded >> 1) ^ -(folded & 1)).cumsum()
        values[part], previous = whole / scale, whole[-1]
