"""Tables as bytes, column by column, with nothing lost.

A line of JSON describes the columns, and each follows, compressed. Numbers with few decimals are
kept as differences of whole numbers, which for a track are a byte or two.
"""

import json
import zlib
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

THREADS = 2
SAMPLE = 1_000  # values, which rule most scales out
SCALES = (1, 1_000, 1_000_000)


def pack(table: np.ndarray, squeeze: bool = True) -> bytes:
    """Without `squeeze` it is several times as large, and quicker. It then holds no text."""
    if not squeeze:
        whole = np.ascontiguousarray(table).view(np.uint8).data
        return b"".join([json.dumps({"dtype": table.dtype.descr}).encode(), b"\n", whole])
    with ThreadPoolExecutor(THREADS) as pool:
        packed = list(pool.map(_squeezed, (table[name] for name in table.dtype.names or ())))
    columns, parts = zip(*packed, strict=True)
    head = {"dtype": table.dtype.descr, "rows": len(table), "columns": columns}
    return b"".join([json.dumps(head).encode(), b"\n", *parts])


def unpack(data: bytes) -> np.ndarray:
    start = data.index(b"\n") + 1
    head = json.loads(data[:start])
    dtype = np.dtype([tuple(field) for field in head["dtype"]])
    if "columns" not in head:
        return np.frombuffer(data, dtype, offset=start)
    table = np.empty(head["rows"], dtype)
    for name, column in zip(dtype.names or (), head["columns"], strict=True):
        part = zlib.decompress(memoryview(data)[start : start + column["bytes"]])
        table[name], start = _unpacked(column, part, dtype[name]), start + column["bytes"]
    return table


def _squeezed(values: np.ndarray) -> tuple[dict[str, Any], bytes]:
    described, data = _packed(values)
    data = zlib.compress(data, 1)
    return described | {"bytes": len(data)}, data


def _packed(values: np.ndarray) -> tuple[dict[str, Any], bytes]:
    if values.dtype.kind == "O":
        texts = {text: k for k, text in enumerate(dict.fromkeys(values))}
        return {"texts": list(texts)}, np.array([texts[text] for text in values], "<i4").tobytes()
    values = np.ascontiguousarray(values)
    if values.dtype.str not in ("<i4", "<f8") or not (np.abs(values) < 1e12).all():
        return {}, values.tobytes()
    scale = next((s for s in SCALES if _whole(values[:SAMPLE], s) and _whole(values, s)), None)
    if scale is None:
        return {}, values.tobytes()
    steps = np.rint(values * float(scale)).astype("<i8")
    steps[1:] -= steps[:-1]
    # Small steps either way become small numbers, and their empty bytes are put together.
    backwards = steps < 0
    steps <<= 1
    np.invert(steps, out=steps, where=backwards)
    width = max(int(steps.max(initial=0)).bit_length() + 7, 8) // 8
    planes = steps.view(np.uint8).reshape(-1, 8)[:, :width].T
    return {"scale": scale, "width": width}, np.ascontiguousarray(planes).tobytes()


def _whole(values: np.ndarray, scale: int) -> bool:
    """Whether nothing is lost by keeping them as whole numbers of that many parts."""
    return values.dtype.kind == "i" or bool((np.rint(values * scale) / scale == values).all())


def _unpacked(column: dict[str, Any], data: bytes, dtype: np.dtype) -> np.ndarray:
    if "texts" in column:
        return np.array(column["texts"], object)[np.frombuffer(data, "<i4")]
    if "scale" not in column:
        return np.frombuffer(data, dtype)
    width = column["width"]
    planes = np.zeros((len(data) // width, 8), np.uint8)
    planes[:, :width] = np.frombuffer(data, np.uint8).reshape(width, len(planes)).T
    folded = planes.view("<i8").ravel()
    return ((folded >> 1) ^ -(folded & 1)).cumsum() / column["scale"]
