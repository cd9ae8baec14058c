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
    this.marks.forEach((mark, i) => mark.on("click", () => this.pick(i)).addTo(map));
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

  sizeDots(bounds) {
    const size = this.map.project(bounds.getNorthEast()).subtract(this.map.project(bounds.getSouthWest()));
    const room = Math.sqrt(Math.abs(size.x * size.y) / this.marks.length) || 20;
    const radius = Math.min(Math.max(0.42 * room, 1.5), this.marks.length < 300 ? 6 : 12);
    this.marks.forEach((mark) => mark.setRadius(radius));
  }

  update(choice) {
    this.choice = choice;
    if (this.map) this.paint();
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
    const thin = this.marks.length > 2500 ? 0.15 : 0.6;
    this.marks.forEach((mark, i) => mark.setStyle({
      fillOpacity: 1,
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
