"""Where the locations are. Shapes are GeoJSON text, so showing them needs no GIS library."""

import json
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Map:
    points: list[list[float]]
    """For each location, a longitude and latitude inside it."""
    shapes: list[str] | None = None
    """For each location, its polygons. None if the locations are only points."""

    @classmethod
    def from_bytes(cls, data: bytes) -> Map:
        points, *shapes = data.decode().split("\n")
        return cls(json.loads(points), shapes or None)

    def to_bytes(self) -> bytes:
        return "\n".join([json.dumps(self.points), *(self.shapes or [])]).encode()

    def select(self, rows: Sequence[int]) -> Map:
        return Map([self.points[i] for i in rows], self.shapes and [self.shapes[i] for i in rows])

    def geometry(self, i: int) -> str:
        return (
            self.shapes[i]
            if self.shapes
            else json.dumps({"type": "Point", "coordinates": self.points[i]})
        )

    def polygons(self, i: int) -> list[list[list[list[float]]]]:
        """Each polygon's rings, the outer one first."""
        if not self.shapes:
            return []
        shape = json.loads(self.shapes[i])
        return [shape["coordinates"]] if shape["type"] == "Polygon" else shape["coordinates"]
