// The app's page. It gathers what was typed, asks the server, and shows the answer.

const token = new URLSearchParams(location.search).get("token");
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const app = { status: null, atlas: null, weight: null, stale: true };
const tickets = new Map(); // file input -> its uploads
const headers = new Map(); // a file input's name -> the columns of its file

class Refusal extends Error {}

async function ask(action, form = {}, body = JSON.stringify(form)) {
  const url = action.startsWith("/") ? action : `/do/${action}`;
  const response = await fetch(url, { method: "POST", headers: { "X-Token": token }, body }).catch(() => {
    throw new Refusal("The app does not answer. Is rankedcucb serve still running?");
  });
  if (!response.ok) throw new Refusal(`The app failed (${response.status}). The terminal may say why.`);
  if (response.headers.has("Content-Disposition")) return response;
  const answer = await response.json();
  if (answer.error) throw Object.assign(new Refusal(answer.error), { option: answer.option });
  return answer;
}

// Run `job` with a progress bar, and put a refusal beside the field that it concerns.
async function work(form, label, job, field = null) {
  all(".error").forEach((old) => old.remove());
  all("[aria-invalid]").forEach((old) => old.removeAttribute("aria-invalid"));
  const began = Date.now();
  const timer = setInterval(() => {
    byId("busy").hidden = false;
    byId("busy").lastElementChild.textContent = `${label}… ${Math.round((Date.now() - began) / 1000)} s`;
  }, 400);
  form.ariaBusy = true;
  try {
    await job();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const name = CSS.escape((error.option ?? "-").replaceAll("-", "_"));
    const input = form.querySelector(`[name="${name}"], [data-option~="${name}"]`) ?? field ?? form.querySelector("[type=file]");
    const note = element("p", { className: "error", role: "alert" }, error.message);
    input?.closest("details")?.setAttribute("open", "");
    input?.setAttribute("aria-invalid", "true");
    input ? input.closest(".field").after(note) : form.append(note);
    note.scrollIntoView({ block: "nearest" });
  } finally {
    clearInterval(timer);
    byId("busy").hidden = true;
    form.ariaBusy = false;
  }
}

function values(form) {
  const read = (input) => (input.type === "file" ? tickets.get(input) : input.type === "checkbox" ? input.checked : input.value.trim());
  return Object.fromEntries(all("[name]", form).map((input) => [input.name, read(input)]));
}

function showReceipt(place, { summary, notes }, lead = "") {
  const lines = [element("p", {}, element("b", {}, lead), summary), ...notes.map((note) => element("p", {}, note))];
  place.replaceChildren(element("div", { className: "done" }, ...lines));
}

function onSubmit(form, label, job) {
  form.onsubmit = (event) => {
    event.preventDefault();
    if (form.ariaBusy !== "true") work(form, label, job);
  };
}

// Files and their columns

function offerColumns(form, source, names) {
  headers.set(source, names);
  for (const select of all(`select[data-of~="${source}"]`, form)) {
    const before = select.value;
    const offered = [...new Set(select.dataset.of.split(" ").flatMap((file) => headers.get(file) ?? []))];
    select.replaceChildren(select.firstElementChild, ...offered.map((value) => element("option", { value }, value)));
    select.value = offered.includes(before) ? before : "";
  }
  if (source !== "locations") return;
  const { rank = [], features = [] } = app.status?.settings ?? {};
  const same = (name) => (other) => other.trim().toLowerCase() === name.toLowerCase();
  byId("roles").replaceChildren(...names.map((name) => {
    const ranks = names.map((_, k) => element("option", { value: k + 1 }, `Group, rank ${k + 1}`));
    const select = element("select", {}, element("option", { value: "" }, "Not used"), element("option", { value: "feature" }, "Feature"), ...ranks);
    select.dataset.column = name;
    select.value = rank.findIndex((tier) => tier.some(same(name))) + 1 || (features.some(same(name)) ? "feature" : "");
    return element("label", { className: "field" }, element("bdi", {}, name), select);
  }));
}

async function look(input) {
  const place = input.form.querySelector(`.preview[data-of="${input.name}"]`);
  const file = tickets.get(input)?.slice(0, 1);
  if (!file?.length) return place?.replaceChildren();
  const { names, rows } = await ask("preview", { ...values(input.form), file, rows: Boolean(place) });
  const row = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, { dir: "auto" }, cell)));
  place?.replaceChildren(element("table", {}, element("thead", {}, row("th", names)), ...rows.map((cells) => row("td", cells))));
  offerColumns(input.form, input.name, names);
}

for (const input of all("[type=file]")) {
  input.onchange = () => work(input.form, "Reading the file", async () => {
    tickets.delete(input);
    const sent = [];
    for (const file of input.files) sent.push((await ask(`/upload?name=${encodeURIComponent(file.name)}`, {}, file)).ticket);
    tickets.set(input, sent);
    await look(input);
  }, input);
}
for (const input of all("[name=sheet], [name=crs]")) {
  input.onchange = () => work(input.form, "Reading the file", () => Promise.all(all("[type=file]", input.form).map(look)));
}

function forgetFiles(form) {
  for (const input of all("[type=file]", form)) {
    input.value = "";
    tickets.delete(input);
  }
  all(".preview, .outcome", form).forEach((place) => place.replaceChildren());
}

// Settings

const typed = (value) =>
  value === null || value === undefined ? ""
  : Array.isArray(value) || typeof value !== "object" ? String(value)
  : Object.entries(value).map(([name, part]) => `${name}=${part}`).join(",");

const stored = (name) => typed(app.status?.settings[name === "floor" ? "floors" : name]);

onSubmit(byId("setup"), "Saving", async () => {
  const form = values(byId("setup"));
  if (!app.status && !form.locations?.length) throw new Refusal("Choose the file of locations.");
  for (const name in form) if (form[name] === "" && stored(name)) form[name] = "none";
  const having = (role) => all("select", byId("roles")).filter((s) => s.value === String(role)).map((s) => s.dataset.column);
  form.rank = all("select", byId("roles")).map((_, k) => having(k + 1)).filter((tier) => tier.length);
  form.features = having("feature");
  const receipt = await ask("save", form);
  forgetFiles(byId("setup"));
  await changed(receipt, "plan");
});

// Recording

for (const form of [byId("from-log"), byId("from-tracks")]) {
  const confirm = form.querySelector(".confirm");
  const record = (dry_run) => {
    const given = values(form);
    if (given.log === undefined && form.id === "from-log") throw new Refusal("Choose the log.");
    return ask("record", { ...given, dry_run });
  };
  form.oninput = () => {
    confirm.hidden = true;
    form.querySelector(".outcome").replaceChildren();
  };
  onSubmit(form, "Checking", async () => {
    const receipt = await record(true);
    showReceipt(form.querySelector(".outcome"), receipt, receipt.changed ? "Not saved yet. " : "");
    confirm.hidden = !receipt.changed;
    confirm.focus();
  });
  confirm.onclick = () => work(form, "Recording", async () => {
    confirm.hidden = true;
    const receipt = await record(false);
    forgetFiles(form);
    // Permission to overwrite or to skip was for that file alone.
    all("[type=checkbox]", form).forEach((box) => (box.checked = false));
    form.elements.period.value = "";
    await changed(receipt, "plan");
  });
}
onSubmit(byId("history"), "Undoing", async () => changed(await ask("undo")));

// The plan

async function showPlan() {
  const { html, choice, ground } = await ask("plan", { reward_weight: app.weight, ground: app.stale });
  for (const part in html) byId(part).innerHTML = html[part]; // The server's templates escape users' text.
  if (ground) {
    app.atlas?.map?.remove();
    app.atlas = new Atlas(ground, choice, (i, { closed, required }) => {
      const offer = (id, rule, held, on, off) => Object.assign(byId(id), {
        textContent: held ? off : on,
        onclick: () => work(byId("rule"), "Planning", async () =>
          changed(await ask("mark", { location: ground.ids[i], rule: held ? "open" : rule }), null, false)),
      });
      offer("close", "closed", closed.includes(i), "Close it", "Open it again");
      offer("require", "require", required.includes(i), "Require a visit", "Stop requiring it");
    });
    app.stale = false;
  } else app.atlas.update(choice);
}

function showWeight() {
  const { reward_weight, max_loss } = app.status.settings;
  const byLoss = app.weight === null && max_loss !== null;
  byId("slider").value = 100 - 100 * (app.weight ?? reward_weight);
  byId("weight").value = byId("slider").ariaValueText = byLoss
    ? `Set to lose at most ${figure(100 * max_loss)}% of finds.`
    : `Reward weight ${app.weight ?? reward_weight}.`;
  byId("keep").hidden = app.weight === null;
}

let sliding = false;
byId("slider").oninput = async () => {
  app.weight = (100 - byId("slider").value) / 100;
  showWeight();
  if (sliding) return;
  sliding = true;
  // One request at a time, and then one more if the slider has moved on.
  for (let shown; shown !== app.weight; ) {
    shown = app.weight;
    await work(byId("balance"), "Planning", showPlan);
  }
  sliding = false;
};
onSubmit(byId("balance"), "Saving", async () => {
  const receipt = await ask("save", { reward_weight: app.weight });
  app.weight = null;
  await changed(receipt, null, false);
});

for (const button of all("[data-format]")) {
  button.onclick = () => work(byId("downloads"), "Writing", async () => {
    const response = await ask("download", { format: button.dataset.format, reward_weight: app.weight });
    const download = response.headers.get("Content-Disposition").match(/"(.*)"/)[1];
    element("a", { download, href: URL.createObjectURL(await response.blob()) }).click();
  });
}

// The page as a whole

async function openTab(tab) {
  all(".tab").forEach((section) => (section.hidden = section.id !== tab));
  all("[data-tab]").forEach((button) => (button.ariaCurrent = button.dataset.tab === tab));
  if (tab === "plan") await work(byId("balance"), "Learning from the records", showPlan);
}

async function changed(receipt, tab = null, redraw = true) {
  const { status, columns } = await ask("state");
  app.status = status;
  app.stale ||= redraw;
  if (receipt) showReceipt(byId("message"), receipt);
  byId("tabs").hidden = byId("history").hidden = !status;
  byId("save").textContent = status ? "Save settings" : "Create the campaign";
  if (!status) return openTab("settings");
  const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
  byId("status").textContent = `${count(status.locations, "location")}, ${count(status.periods, "period")} recorded, ${count(status.total_finds, "find")}.`;
  byId("last").textContent = status.last_change.summary;
  byId("undo").hidden = status.last_change.kind === "init";
  offerColumns(byId("setup"), "locations", columns);
  for (const input of all("[name]:not([type=file])", byId("setup"))) {
    const held = stored(input.name);
    input.value = input.options ? all("option", input).find((o) => o.value.toLowerCase() === held.toLowerCase())?.value ?? "" : held;
  }
  showWeight();
  await openTab(tab ?? all(".tab").find((section) => !section.hidden)?.id ?? "plan");
  if (tab) all("[data-tab]").find((button) => button.dataset.tab === tab).focus();
}

all("[data-tab]").forEach((button) => (button.onclick = () => {
  byId("message").replaceChildren();
  openTab(button.dataset.tab);
}));
work(byId("message"), "Opening", () => changed(null));
