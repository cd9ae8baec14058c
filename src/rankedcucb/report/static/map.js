// A park on a map: its locations, and the ground under them. Users' text only ever becomes text nodes.
"use strict";

const byId = (id) => document.getElementById(id);
const figure = (value) => value.toLocaleString("en", { maximumSignificantDigits: 3 });

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// One ramp that darkens steadily, so it reads the same in grey and to colour-blind eyes.
const RAMP = ["#f3e79b", "#a6d3a5", "#55a7b3", "#2a6aa5", "#172a63"];
const ROUTE = { color: "#c2410c", weight: 2.2 };
const TRAIL = { color: "#4a3b2a", weight: 1.4, dashArray: "5 4" };
const WATER = { color: "#2b7bba", weight: 2.2, fillColor: "#8fc4e8", fillOpacity: 1 };
const OUTLINE = { color: "#3d4a3a", weight: 1.8 };
const LEAST_BORDERED = 8; // pixels. The borders of smaller cells hardly show, and take long to draw.
const KEYS = {
  none: "background: #fff",
  closed: "border: 2px dotted #000",
  line: `border: 0; border-top: 3px solid ${ROUTE.color}; height: 6px`,
  dot: `border: 2px solid ${ROUTE.color}; border-radius: 50%`,
  camp: `border: 2px solid ${ROUTE.color}; border-radius: 50%; background: #000`,
  trail: `border: 0; border-top: 2px dashed ${TRAIL.color}; height: 6px`,
  barrier: `background: ${WATER.fillColor}`,
  post: "background: #1c2530",
};

class ParkMap {
  // `onPoint` gets the place that was clicked, or the middle when Enter is pressed.
  constructor(container, legend, ground, { onPick = () => {}, onPoint = null } = {}) {
    Object.assign(this, { ground, legend, colours: [], drawn: [], posts: [] });
    const map = (this.map = L.map(container, {
      crs: ground.onEarth ? L.CRS.EPSG3857 : L.CRS.Simple,
      preferCanvas: true, attributionControl: false, scrollWheelZoom: false, trackResize: false,
      zoomSnap: 0, minZoom: ground.onEarth ? 0 : -30, maxZoom: 18, zoomAnimation: false,
    }));
    this.spots = ground.points.map(this.spot);
    this.marks = ground.shapes
      ? JSON.parse(ground.shapes).map((shape) => L.polygon(
          L.GeoJSON.coordsToLatLngs(shape.coordinates, shape.type === "Polygon" ? 1 : 2, this.spot), { smoothFactor: 0.3 }))
      : this.spots.map((at) => L.circleMarker(at));
    this.bounds = L.featureGroup(this.marks).getBounds();
    this.fit();
    this.marks.forEach((mark, i) => mark.on("click", () => onPick(i)).addTo(map));
    this.drawGround();
    this.lines = L.layerGroup().addTo(map);
    this.postMarks = L.layerGroup().addTo(map);
    this.drawPosts(ground.land?.posts ?? []);
    if (ground.onEarth) L.control.scale({ imperial: false }).addTo(map);
    map.on("zoomend", () => (this.sizeDots(), this.repaint?.()));
    map.on("click", ({ latlng }) => onPoint?.(latlng.wrap()));
    map.on("keypress", ({ originalEvent: { key, target } }) => {
      if (key === "Enter" && target === container) onPoint ? onPoint(map.getCenter().wrap()) : onPick(this.nearest(map.getCenter()));
    });
    // It has no size while its tab is hidden, and the window may be resized meanwhile.
    this.watcher = new ResizeObserver(() => map.getSize().equals([container.clientWidth, container.clientHeight]) || this.fit());
    this.watcher.observe(container);
  }

  // A park across the date line stays in one piece.
  spot = ([x, y]) => L.latLng(y, this.ground.onEarth ? x - 360 * Math.round((x - this.ground.points[0][0]) / 360) : x);

  remove() {
    this.watcher.disconnect();
    this.map.remove();
  }

  fit() {
    if (!this.map.getContainer().clientWidth && this.fitted) return;
    this.map.invalidateSize(false).fitBounds(this.bounds, { padding: [24, 24], animate: false });
    this.fitted = true;
    this.sizeDots();
  }

  // Pixels along the side of the usual location.
  room() {
    const size = this.map.project(this.bounds.getNorthEast()).subtract(this.map.project(this.bounds.getSouthWest()));
    return Math.sqrt(Math.abs(size.x * size.y) / this.marks.length) || 20;
  }

  sizeDots() {
    if (this.ground.shapes) return;
    const radius = Math.min(Math.max(0.42 * this.room(), 1.5), this.marks.length < 300 ? 6 : 12);
    this.marks.forEach((mark) => mark.setRadius(radius));
  }

  nearest(place) {
    const away = this.spots.map((at) => this.map.distance(at, place));
    return away.reduce((best, distance, i) => (distance < away[best] ? i : best), 0);
  }

  drawGround() {
    const { land, outline } = this.ground;
    L.polyline(outline.map((edge) => edge.map(this.spot)), { ...OUTLINE, interactive: false, smoothFactor: 0 }).addTo(this.map);
    if (land?.relief) {
      const [west, south, east, north] = land.bounds;
      this.map.createPane("relief").style.zIndex = 300;
      L.imageOverlay(land.relief, [this.spot([west, south]), this.spot([east, north])], { pane: "relief", alt: "" }).addTo(this.map);
    }
    for (const [shapes, style] of [[land?.barriers, WATER], [land?.trails, TRAIL]]) {
      if (shapes) L.geoJSON(JSON.parse(shapes), { style, coordsToLatLng: this.spot, interactive: false }).addTo(this.map);
    }
  }

  drawPosts(posts) {
    this.posts = posts;
    this.postMarks.clearLayers();
    for (const { name, lon, lat } of posts) {
      const icon = L.divIcon({ className: "post", html: element("bdi", {}, name), iconSize: [11, 11] });
      L.marker(this.spot([lon, lat]), { icon, interactive: false, keyboard: false }).addTo(this.postMarks);
    }
    this.explain();
  }

  // `lines` and each of `dots` are [words for the legend, positions].
  drawLines([words, lines], dots) {
    this.lines.clearLayers();
    this.drawn = lines.length ? [[KEYS.line, words]] : [];
    const paths = lines.map((line) => line.map(this.spot));
    const crowded = lines.length > 60;
    for (const style of crowded ? [{ ...ROUTE, weight: 0.9 }] : [{ color: "#fff", weight: 4.5, opacity: 0.8 }, ROUTE]) {
      L.polyline(paths, { ...style, interactive: false }).addTo(this.lines);
    }
    for (const [kind, [name, places]] of Object.entries(dots)) {
      const look = { radius: 3.5, weight: 1.5, color: ROUTE.color, fillColor: kind === "camp" ? "#000" : "#fff", fillOpacity: 1 };
      places.forEach((at) => L.circleMarker(this.spot(at), { ...look, interactive: false }).addTo(this.lines));
      if (places.length) this.drawn.push([KEYS[kind], name]);
    }
    this.explain();
  }

  // Colour the locations. Classes are of equal count, or if `even` of equal width.
  paint({ legend, values, even = false }, closed = new Set()) {
    this.repaint = () => this.paint({ legend, values, even }, closed);
    const bordered = this.room() > LEAST_BORDERED;
    const classes = values ? ParkMap.classes(values, even) : [];
    const seeThrough = Boolean(this.ground.land);
    const thin = this.marks.length > 2500 ? 0.15 : seeThrough ? 0.3 : 0.6;
    this.marks.forEach((mark, i) => {
      const colour = values?.[i] ? classes.find(({ high }) => values[i] <= high).colour : null;
      const style = {
        fillOpacity: !seeThrough ? 1 : !colour ? 0.2 : even ? 0.45 : 0.7,
        fillColor: colour ?? "#fff",
        stroke: bordered || closed.has(i) || !this.ground.shapes,
        color: closed.has(i) ? "#000" : "#7b8794",
        weight: closed.has(i) ? 2 : thin,
        dashArray: closed.has(i) ? "2 4" : null,
      };
      // From one plan to the next, most locations keep their colour.
      if (Object.keys(style).some((name) => mark.options[name] !== style[name])) mark.setStyle(style);
    });
    this.title = legend;
    this.colours = classes.map(({ low, high, colour }) =>
      [`background: ${colour}`, low === high ? figure(low) : `${figure(low)} to ${figure(high)}`]);
    if (values?.includes(0)) this.colours.unshift([KEYS.none, "none"]);
    if (closed.size) this.colours.push([KEYS.closed, "closed"]);
    this.explain();
  }

  explain() {
    const keys = [...this.colours, ...this.drawn];
    if (this.ground.land?.trails) keys.push([KEYS.trail, "trail"]);
    if (this.ground.land?.barriers) keys.push([KEYS.barrier, "barrier"]);
    if (this.posts.length) keys.push([KEYS.post, "post"]);
    this.legend.replaceChildren(
      element("b", { dir: "auto" }, this.title ?? ""),
      ...keys.map(([style, label]) => element("span", {}, element("i", { style }), label)),
    );
  }

  // Up to five classes of the values other than zero.
  static classes(values, even) {
    const sorted = Float64Array.from(values.filter(Boolean)).sort();
    const cuts = [1, 2, 3, 4, 5].map((k) =>
      even ? sorted.findLast((v) => v <= (sorted.at(-1) * k) / 5 + 1e-9) : sorted[Math.ceil((sorted.length * k) / 5) - 1]);
    const highs = [...new Set(cuts)].filter((high) => high !== undefined);
    return highs.map((high, k) => ({
      high,
      low: sorted.find((value) => value > (highs[k - 1] ?? -Infinity)),
      colour: RAMP[highs.length === 1 ? 3 : Math.round((k * 4) / (highs.length - 1))],
    }));
  }
}
