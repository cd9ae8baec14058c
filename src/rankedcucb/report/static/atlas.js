// A plan on the map, and the panel that says why a place was chosen.

class Atlas {
  // `onPick` gets the location's position, or null when none is picked.
  constructor(ground, onPick = () => {}) {
    Object.assign(this, { ground, onPick, picked: undefined });
    byId("mapped").hidden = byId("layers").hidden = !ground.points;
    byId("find").value = "";
    byId("find").oninput = () => this.lookUp(byId("find").value.trim());
    byId("layer").onchange = () => this.paint();
    if (!ground.points) return;
    this.park = new ParkMap(byId("map"), byId("legend"), ground, { onPick: (i) => this.pick(i) });
    this.ring = L.circleMarker(this.park.spots[0], { radius: 11, color: "#d55e00", fill: false, interactive: false });
  }

  show(choice, beliefs = null) {
    this.choice = choice;
    if (beliefs) {
      this.beliefs = beliefs;
      const names = ["Planned effort", ...beliefs.layers.map((layer) => layer.name)];
      const index = names.indexOf(byId("layer").value);
      byId("layer").replaceChildren(...names.map((name) => element("option", {}, name)));
      byId("layer").selectedIndex = Math.max(index, 0);
    }
    this.paint();
    const stops = choice.routes.flatMap((route) => route.stops);
    const places = (wanted) => stops.filter(({ kind }) => kind === wanted).map(({ lon, lat }) => [lon, lat]);
    this.park?.drawLines(["route", choice.routes.map(({ line }) => line)], { dot: ["stop to search", places("search")], camp: ["camp", places("camp")] });
    this.pick(this.picked === undefined ? choice.first : this.picked);
  }

  paint() {
    const { choice, beliefs } = this;
    const planned = { legend: `Planned effort${choice.unit && ` (${choice.unit})`}`, values: choice.effort, even: true };
    this.park?.paint(beliefs.layers[byId("layer").selectedIndex - 1] ?? planned, new Set(choice.closed));
  }

  // While routes are on their way, the map shows what they will be drawn to.
  foreshadow(weight) {
    const { layers: [finds], harm, priority } = this.beliefs;
    const values = finds.values.map((found, i) => found * (weight * harm[i] + (1 - weight) * priority[i]));
    this.park?.drawLines(["", []], {});
    this.park?.paint({ legend: "Finding routes… Meanwhile, what a visit is worth", values }, new Set(this.choice.closed));
  }

  lookUp(typed) {
    const { ids } = this.ground;
    const wanted = typed.toLowerCase();
    const near = ids.filter((id) => id.toLowerCase().includes(wanted));
    byId("places").replaceChildren(...near.slice(0, 20).map((value) => element("option", { value })));
    const found = ids.includes(typed) ? typed : near.find((id) => id.toLowerCase() === wanted);
    if (found !== undefined) return this.pick(ids.indexOf(found), true);
    this.pick(null);
    if (!typed) return;
    const words = near.length ? `No location is called just that, but ${figure(near.length)} have it in their names.` : `No location is called “${typed}”.`;
    byId("why").replaceChildren(element("p", {}, words));
  }

  pick(i, reveal = false) {
    this.picked = i;
    byId("why").replaceChildren(...(i === null ? [] : this.explained(i)));
    if (i === null) this.ring?.remove();
    else this.ring?.setLatLng(this.park.spots[i]).addTo(this.park.map);
    if (reveal) this.park?.map.panInside(this.park.spots[i], { padding: [20, 20] });
    this.onPick(i);
  }

  explained(i) {
    const { ground, choice, beliefs } = this;
    const chosen = choice.effort[i] > 0;
    const facts = {
      "Effort": chosen && `${choice.effort[i]} ${choice.unit}`,
      "Expected finds": chosen && figure(choice.expected[i]),
      "Likely between": choice.high[i] > 0 && `${figure(choice.low[i])} and ${figure(choice.high[i])}`,
      "Lately": choice.remarks[i],
      "A find here counts as": choice.weight[i].toFixed(2),
      "Past effort": `${beliefs.pastEffort[i].toLocaleString("en")} ${choice.unit}`,
      "Past finds": beliefs.pastFinds[i].toLocaleString("en"),
    };
    const reason = choice.reasons[choice.reason[i]];
    const known = Object.entries(facts).filter(([, value]) => value);
    return [
      element("h3", {}, element("bdi", {}, ground.ids[i])),
      element("p", {}, `${chosen ? "Chosen" : "Not chosen"}${reason ? `, because ${reason}` : ""}.`),
      element("dl", {}, ...known.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)])),
    ];
  }
}
