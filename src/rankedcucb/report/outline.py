"""A park's outline, from the shapes of its locations and with no GIS library."""

import numpy as np

from ..files.map import Map

MOST_EDGES = 20_000  # With more, the shapes do not fit together, and are their own outlines.


def outline(places: Map) -> np.ndarray:
    """(edges, 2, 2): the edges that belong to one location only."""
    rings = [
        ring
        for i in range(len(places.shapes or ()))
        for polygon in places.polygons(i)
        for ring in polygon
    ]
    if not rings:
        return np.empty((0, 2, 2))
    corners = np.array([corner[:2] for ring in rings for corner in ring]).round(5)
    points, number = np.unique(corners @ np.array([1, 1j]), return_inverse=True)
    within = np.ones(len(corners) - 1, bool)
    within[np.cumsum([len(ring) for ring in rings])[:-1] - 1] = False
    ends = np.sort(np.c_[number[:-1], number[1:]][within])
    edges, uses = np.unique(ends @ [len(points), 1], return_counts=True)
    alone = points[np.column_stack(np.divmod(edges[uses == 1], len(points)))]
    return np.dstack([alone.real, alone.imag])[: len(alone) if len(alone) <= MOST_EDGES else 0]
