"""`grid`: 50,000 cells and ten layers, beside exactextract and GEOS called directly."""

import tempfile
import time
from pathlib import Path

import geopandas
import numpy as np
import rasterio
import shapely
from exactextract import exact_extract

import rankedcucb as rc

from .measure import SEED, check, command, shown

UTM, CORNER, RADIUS = 32636, np.array([500_000, 300_000]), 126_000


def write_layers(folder: Path) -> dict[str, Path]:
    """Six rasters, of which half are in degrees; two ranges, rivers and sightings."""
    rng, layers = np.random.default_rng(SEED), {}
    frames = {
        UTM: rasterio.Affine(100, 0, 370_000, 0, -100, 430_000),
        4326: rasterio.Affine(0.001, 0, 31.7, 0, -0.001, 4),
    }
    for k, (crs, frame) in enumerate([*frames.items()] * 3):
        layers[f"r{k}"] = path = folder / f"r{k}.tif"
        with rasterio.open(path, "w", "GTiff", 2600, 2600, 1, crs, frame, "float32") as file:
            file.write(rng.random((2600, 2600), np.float32), 1)

    def places(count: int) -> np.ndarray:
        return CORNER + rng.uniform(-RADIUS, RADIUS, (count, 2))

    shapes = {
        "boundary": shapely.buffer(shapely.points([CORNER]), RADIUS, quad_segs=500),
        "range0": shapely.buffer(shapely.points(places(40)), 15_000, quad_segs=50),
        "range1": shapely.buffer(shapely.points(places(2_000)), 1_500),
        "rivers": shapely.linestrings(
            places(100)[:, None] + rng.normal(100, 300, (100, 200, 2)).cumsum(1)
        ),
        "nests": shapely.points(places(5_000)),
    }
    for name, drawn in shapes.items():
        layers[name] = folder / f"{name}.gpkg"
        geopandas.GeoDataFrame(geometry=drawn, crs=UTM).to_file(layers[name])
    return layers


def directly(boundary: Path, layers: dict[str, Path], out: Path) -> geopandas.GeoDataFrame:
    """It joins no slivers, and counts points where we smooth them."""
    park = geopandas.read_file(boundary).geometry[0]
    x, y = CORNER[:, None] + np.mgrid[-RADIUS:RADIUS:1000, -RADIUS:RADIUS:1000].reshape(2, -1)
    squares = shapely.box(x, y, x + 1000, y + 1000)
    shapely.prepare(park)
    squares = squares[shapely.intersects(park, squares)]
    edge = ~shapely.contains(park, squares)
    squares[edge] = shapely.intersection(squares[edge], park)
    squares = squares[shapely.area(squares) > 0]
    cells, tree = geopandas.GeoDataFrame(geometry=squares, crs=UTM), shapely.STRtree(squares)
    for name, path in layers.items():
        if path.suffix == ".tif":
            with rasterio.open(path) as raster:
                moved = cells[["geometry"]].to_crs(raster.crs)
                means = exact_extract(raster, moved, "mean", strategy="raster-sequential")
            cells[name] = [row["properties"]["mean"] for row in means]
            continue
        shapes = geopandas.read_file(path).geometry.to_numpy()
        if name.startswith("range"):
            parts = shapely.get_parts(shapely.union_all(shapes))
            part, at = tree.query(parts, "intersects")
            size = shapely.area(shapely.intersection(parts[part], squares[at]))
            cells[name] = np.bincount(at, size, len(cells)) / shapely.area(squares)
        else:
            nearest = shapely.STRtree(shapes).query_nearest(
                shapely.centroid(squares), return_distance=True, all_matches=False
            )
            cells[f"{name}_km"] = nearest[1] / 1000
            cells[name] = np.bincount(tree.query(shapes, "intersects")[1], minlength=len(cells))
    cells.to_crs(4326).to_file(out)
    return cells


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, layers = Path(name), write_layers(Path(name))
        boundary, start = layers.pop("boundary"), time.perf_counter()
        rc.make_grid(boundary, folder / "ours.gpkg", "1km", layers)
        middle = time.perf_counter()
        theirs = directly(boundary, layers, folder / "theirs.gpkg")
        ours, direct = middle - start, time.perf_counter() - middle
        cells = geopandas.read_file(folder / "ours.gpkg")
        for column in ("r0", "r1", "range0", "range1", "rivers_km", "nests_km"):
            assert abs(cells[column].mean() / theirs[column].mean() - 1) < 0.02, column
        options = [word for name, path in layers.items() for word in ("--layer", f"{name}={path}")]
        took, peak = command("grid", boundary, "--out", folder / "ours.gpkg", *options)
    print(f"{len(cells):,} cells: {shown(ours)}; directly, {shown(direct)}")
    print(f"As a command: {shown(took)}, {peak:,.0f} MB")
    check("ours / exactextract and GEOS", ours / direct, most=2)
