// The map, and the panel that says why a place was chosen. Users' text only ever becomes text nodes.
"use strict";

const byId = (id) => document.getElementById(id);
const figure = (value) => value.toLocaleString("en", { maximumSignificantDigits: 3 });

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

class Atlas {
  // One ramp that darkens steadily, so it reads the same in grey and to colour-blind eyes.
  static RAMP = ["#f3e79b", "#a6d3a5", "#55a7b3", "#2a6aa5", "#172a63"];
  static NONE = "#ffffff";
  static ROUTE = { color: "#c2410c", weight: 2.2 };
  static TRAIL = { color: "#4a3b2a", weight: 1.4, dashArray: "5 4" };
  static WATER = { color: "#2b7bba", weight: 2.2, fillColor: "#8fc4e8", fillOpacity: 1 };

  constructor(ground, choice, onPick = () => {}) {
    Object.assign(this, { ground, choice, onPick, picked: choice.first });
    const position = new Map(ground.ids.map((id, i) => [id, i]));
    const find = byId("find");
    find.oninput = () => {
      const typed = find.value.toLowerCase();
      const near = ground.ids.filter((id) => id.toLowerCase().includes(typed)).slice(0, 20);
      byId("places").replaceChildren(...near.map((value) => element("option", { value })));
      if (position.has(find.value)) this.pick(position.get(find.value), true);
    };
    byId("mapped").hidden = !ground.points;
    if (ground.points) this.draw();
    this.update(choice);
  }

  draw() {
    const { ground } = this;
    const crs = ground.onEarth ? L.CRS.EPSG3857 : L.CRS.Simple;
    const map = (this.map = L.map("map", {
      crs, preferCanvas: true, attributionControl: false, scrollWheelZoom: false,
      zoomSnap: 0, minZoom: ground.onEarth ? 0 : -30, maxZoom: 18, zoomAnimation: false,
    }));
    // A park across the date line stays in one piece.
    const middle = ground.points[0][0];
    const spot = ([x, y]) => L.latLng(y, ground.onEarth ? x - 360 * Math.round((x - middle) / 360) : x);
    this.spots = ground.points.map(spot);
    this.marks = ground.shapes
      ? JSON.parse(ground.shapes).map((shape) => L.polygon(
          L.GeoJSON.coordsToLatLngs(shape.coordinates, shape.type === "Polygon" ? 1 : 2, spot), { smoothFactor: 0.3 }))
      : this.spots.map((at) => L.circleMarker(at));
    const bounds = L.featureGroup(this.marks).getBounds();
    const fit = () => {
      map.invalidateSize(false).fitBounds(bounds, { padding: [46, 40], animate: false });
      if (!ground.shapes) this.sizeDots(bounds);
    };
    fit();
    this.spot = spot;
    if (ground.land?.relief) {
      const [west, south, east, north] = ground.land.bounds;
      map.createPane("relief").style.zIndex = 300;
      L.imageOverlay(ground.land.relief, [spot([west, south]), spot([east, north])], { pane: "relief", alt: "" }).addTo(map);
    }
    this.marks.forEach((mark, i) => mark.on("click", () => this.pick(i)).addTo(map));
    if (ground.land) this.drawLand(ground.land);
    this.routes = L.layerGroup().addTo(map);
    this.ring = L.circleMarker(this.spots[0], { radius: 11, color: "#d55e00", fill: false, interactive: false }).addTo(map);
    if (ground.onEarth) L.control.scale({ imperial: false }).addTo(map);
    if (!ground.shapes) map.on("zoomend", () => this.sizeDots(bounds));
    map.on("keypress", ({ originalEvent }) => {
      if (originalEvent.key !== "Enter" || originalEvent.target !== map.getContainer()) return;
      const away = this.spots.map((at) => map.distance(at, map.getCenter()));
      this.pick(away.reduce((best, distance, i) => (distance < away[best] ? i : best), 0));
    });
    // On paper the map has another size, and must be drawn again before the page is captured.
    matchMedia("print").onchange = () => {
      fit();
      map.getRenderer(this.ring)._update();
    };
    const names = ["Plan", ...ground.layers.map((layer) => layer.name)];
    byId("layer").replaceChildren(...names.map((name) => element("option", {}, name)));
    byId("layer").onchange = () => this.paint();
  }

  drawLand({ barriers, trails, posts }) {
    for (const [shapes, style] of [[barriers, Atlas.WATER], [trails, Atlas.TRAIL]]) {
      if (shapes) L.geoJSON(JSON.parse(shapes), { style, coordsToLatLng: this.spot, interactive: false }).addTo(this.map);
    }
    for (const { name, at } of posts) {
      const icon = L.divIcon({ className: "post", html: element("bdi", {}, name), iconSize: [11, 11] });
      L.marker(this.spot(at), { icon, interactive: false, keyboard: false }).addTo(this.map);
    }
  }

  drawRoutes() {
    this.routes.clearLayers();
    const lines = this.choice.routes.map(({ line }) => line.map(this.spot));
    for (const style of [{ color: "#fff", weight: 4.5, opacity: 0.8 }, Atlas.ROUTE]) {
      L.polyline(lines, { ...style, interactive: false }).addTo(this.routes);
    }
    for (const { lon, lat, search_km } of this.choice.routes.flatMap(({ stops }) => stops)) {
      const look = { radius: 3.5, weight: 1.5, color: Atlas.ROUTE.color, fillColor: search_km ? "#fff" : "#000", fillOpacity: 1 };
      L.circleMarker(this.spot([lon, lat]), { ...look, interactive: false }).addTo(this.routes);
    }
  }

  sizeDots(bounds) {
    const size = this.map.project(bounds.getNorthEast()).subtract(this.map.project(bounds.getSouthWest()));
    const room = Math.sqrt(Math.abs(size.x * size.y) / this.marks.length) || 20;
    const radius = Math.min(Math.max(0.42 * room, 1.5), this.marks.length < 300 ? 6 : 12);
    this.marks.forEach((mark) => mark.setRadius(radius));
  }

  update(choice) {
    this.choice = choice;
    if (this.map) {
      this.paint();
      this.drawRoutes();
    }
    this.pick(this.picked);
  }

  paint() {
    const { ground, choice } = this;
    const index = byId("layer").selectedIndex;
    const { legend, values } = index
      ? ground.layers[index - 1]
      : { legend: `Planned effort${ground.unit && ` (${ground.unit})`}`, values: choice.effort };
    const classes = Atlas.classes(values, index === 0);
    const closed = new Set(choice.closed);
    const thin = this.marks.length > 2500 ? 0.15 : ground.land ? 0.3 : 0.6;
    this.marks.forEach((mark, i) => mark.setStyle({
      fillOpacity: !ground.land ? 1 : values[i] > 0 ? (index ? 0.7 : 0.42) : 0.22,
      fillColor: values[i] > 0 ? classes.find(({ high }) => values[i] <= high).colour : Atlas.NONE,
      color: closed.has(i) ? "#000" : "#7b8794",
      weight: closed.has(i) ? 2 : thin,
      dashArray: closed.has(i) ? "2 4" : null,
    }));
    const key = (style, label) => element("span", {}, element("i", { style }), label);
    byId("legend").replaceChildren(
      element("b", { dir: "auto" }, legend),
      key(`background: ${Atlas.NONE}`, "none"),
      ...classes.map(({ low, high, colour }) =>
        key(`background: ${colour}`, low === high ? figure(low) : `${figure(low)} to ${figure(high)}`)),
      ...(closed.size ? [key("border: 2px dotted #000", "closed")] : []),
      ...[
        [choice.routes.length, `border: 0; border-top: 3px solid ${Atlas.ROUTE.color}; height: 6px`, "route"],
        [choice.routes.length, `border: 2px solid ${Atlas.ROUTE.color}; border-radius: 50%`, "stop to search"],
        [ground.land?.trails, `border: 0; border-top: 2px dashed ${Atlas.TRAIL.color}; height: 6px`, "trail"],
        [ground.land?.barriers, `background: ${Atlas.WATER.fillColor}`, "barrier"],
      ].filter(([shown]) => shown).map(([, style, label]) => key(style, label)),
    );
  }

  // Up to five classes of the values above zero: of equal width, or else of equal count.
  static classes(values, even) {
    const sorted = values.filter((value) => value > 0).sort((a, b) => a - b);
    const cuts = [1, 2, 3, 4, 5].map((k) =>
      even ? sorted.findLast((v) => v <= (sorted.at(-1) * k) / 5 + 1e-9) : sorted[Math.ceil((sorted.length * k) / 5) - 1]);
    const highs = [...new Set(cuts)].filter((high) => high !== undefined);
    return highs.map((high, k) => ({
      high,
      low: sorted.find((value) => value > (highs[k - 1] ?? 0)),
      colour: Atlas.RAMP[highs.length === 1 ? 3 : Math.round((k * 4) / (highs.length - 1))],
    }));
  }

  pick(i, reveal = false) {
    const { ground, choice } = this;
    this.picked = i;
    const chosen = choice.effort[i] > 0;
    const facts = {
      ...(chosen && {
        "Effort": `${choice.effort[i]} ${ground.unit}`,
        "Expected finds": figure(choice.expected[i]),
        "90% interval": `${figure(choice.low[i])} to ${figure(choice.high[i])}`,
      }),
      ...(choice.remarks[i] && { "Lately": choice.remarks[i] }),
      "Weight": choice.weight[i].toFixed(2),
      "Past effort": `${ground.pastEffort[i].toLocaleString("en")} ${ground.unit}`,
      "Past finds": ground.pastFinds[i].toLocaleString("en"),
    };
    byId("why").replaceChildren(
      element("h3", {}, element("bdi", {}, ground.ids[i])),
      element("p", {}, `${chosen ? "Chosen" : "Not chosen"}, because ${ground.reasons[choice.reason[i]]}.`),
      element("dl", {}, ...Object.entries(facts).flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)])),
    );
    if (this.map) {
      this.ring.setLatLng(this.spots[i]);
      if (reveal) this.map.panInside(this.spots[i], { padding: [20, 20] });
    }
    this.onPick(i, choice);
  }
}
