"""Shaded relief, as a picture that a page can hold."""

import base64
import io

import numpy as np

from ..files.terrain import Land

MOST_PIXELS = 900  # along a side
LOW, HIGH = np.array([214, 226, 200]), np.array([232, 222, 200])  # the colours of valley and ridge
EXAGGERATION = 1.6


def relief(land: Land) -> str | None:
    """A data URI. The light is from the north-west, as on paper maps."""
    from PIL import Image

    if land.heights is None or land.bounds is None:
        return None
    every = max(land.heights.shape) // MOST_PIXELS + 1
    heights, (_, south, _, north) = land.heights[::every, ::every], land.bounds
    known, metres = np.isfinite(heights), 111_200 * (north - south) / len(heights)
    down, across = np.nan_to_num(np.gradient(heights * EXAGGERATION / metres))
    across /= np.cos(np.radians((north + south) / 2))
    light = (1 + 0.7 * (down + across)) / np.sqrt(1 + down**2 + across**2)
    height = np.nan_to_num((heights - np.nanmin(heights)) / max(np.ptp(heights[known]), 1))
    colour = (LOW + (HIGH - LOW) * height[..., None]) * (0.45 + 0.55 * light.clip(0, 1.2))[
        ..., None
    ]
    colour[~known] = 243, 245, 247
    Image.fromarray(colour.clip(0, 255).astype(np.uint8)).save(
        content := io.BytesIO(), "JPEG", quality=82
    )
    return "data:image/jpeg;base64," + base64.b64encode(content.getvalue()).decode()
