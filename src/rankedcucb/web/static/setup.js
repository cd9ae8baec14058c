// Starting a campaign, and its settings. The map beside the form shows the park as it would be.

const setup = (() => {
  const form = byId("setup");
  const steps = all("fieldset", form);
  const roles = new Map(); // a column -> the rank or "clue" that the user gave it
  let step = 0, drafted = { columns: [], layers: [] }, map = null, stale = true, postsEdited = false, drafts = 0;

  const layers = new Rows(byId("layer-rows"), ({ fields }) => [
    ["name", "Name"],
    ...(fields.length ? [["part", "Use", [["", "its shapes"], ...fields.map((field) => [field, `its ${field}`])]]] : []),
    ["fill", "Where it has no data"],
  ], () => redraft());

  const posts = new Rows(byId("post-rows"), () => [
    ["name", "Post"], ["lon", "Longitude"], ["lat", "Latitude"], ["patrols", "Patrols in a period"], ["hours", "Hours a day"], ["days", "Days each"],
  ], editPosts);

  function gathered() {
    return { ...values(form), layers: layers.rows, posts: postsEdited ? posts.rows : null, onFoot: posts.rows.length > 0 };
  }

  // The map

  async function draft() {
    const turn = ++drafts;
    const answer = await ask("draft", gathered());
    if (turn !== drafts) return;
    [drafted, stale] = [answer, false];
    byId("draft-notes").replaceChildren(...paragraphs(answer.lines));
    offerColumns("locations", answer.columns);
    showRoles();
    map?.remove();
    byId("draft").hidden = !answer.ground?.points;
    map = answer.ground?.points && new ParkMap(byId("draft-map"), byId("draft-legend"), answer.ground, { onPoint: placePost });
    const shown = byId("draft-layer").value;
    byId("draft-layer").replaceChildren(...answer.layers.map(({ name }) => element("option", { value: name }, name)));
    if (answer.layers.some(({ name }) => name === shown)) byId("draft-layer").value = shown;
    byId("draft-layer").parentElement.hidden = !answer.layers.length;
    paint();
    showPosts();
  }

  const redraft = () => work(form, "Drawing the park", draft);
  const paint = () => map?.paint(drafted.layers[byId("draft-layer").selectedIndex] ?? { legend: "Locations" });
  byId("draft-layer").onchange = paint;

  // Files

  form.elements.locations.addEventListener("input", ({ target }) => {
    if (tickets.get(target)?.length) ["decimal", "encoding", "sheet"].forEach((name) => (form.elements[name].value = ""));
  });
  onFiles(form.elements.locations, async (files) => {
    const { isMap, isBoundary } = await ask("columns", { ...values(form), files });
    byId("cutting").hidden = !isMap;
    form.elements.cut.checked = Boolean(isBoundary);
    await draft();
  });
  onFiles(form.elements.layer, async (files) => {
    const { rows } = await ask("layers", { ...values(form), files });
    rows.forEach((row) => layers.add({ ...row, fill: "" }));
    tickets.delete(form.elements.layer); // The rows hold them now, and more may be added.
    form.elements.layer.value = "";
    await draft();
  });
  onFiles(form.elements.posts_file, async (files) => {
    if (!files.length) return;
    posts.replace((await ask("posts", { ...values(form), files })).rows);
    editPosts();
  });
  for (const name of ["map", "elevation", "barriers", "trails"]) onFiles(form.elements[name], draft);
  for (const input of [...all("[name]:not([type=file])", steps[0]), ...all("[data-held] input", form)]) {
    input.onchange = () => {
      // A file that could not be read may be readable now.
      const unread = all("[type=file]", form).filter((file) => file.unread);
      unread.length ? unread.forEach((file) => file.onchange()) : redraft();
    };
  }

  // The ranking

  function heldRole(name) {
    const same = (other) => other.trim().toLowerCase() === name.toLowerCase();
    const rank = (campaign.rank ?? []).findIndex((tier) => tier.some(same)) + 1;
    return rank ? String(rank) : campaign.features?.some(same) ? "clue" : "";
  }

  const roleOf = (name) => roles.get(name) ?? heldRole(name);

  function showRoles() {
    byId("roles").replaceChildren(...drafted.layers.map(({ name }) => {
      const ranks = drafted.layers.map((_, k) => element("option", { value: k + 1 }, `Group, rank ${k + 1}`));
      const select = element("select", {}, element("option", { value: "" }, "Not used"), ...ranks, element("option", { value: "clue" }, "Clue"));
      select.dataset.role = name;
      select.value = roleOf(name);
      select.onchange = () => roles.set(name, select.value);
      select.onfocus = () => {
        byId("draft-layer").value = name;
        paint();
      };
      return element("label", {}, element("bdi", {}, name), select);
    }));
    if (!drafted.layers.length) byId("roles").append("There is no column of numbers yet. Add layers in step 1.");
  }

  function ranking() {
    if (campaign.exists && !roles.size) return {};
    const names = drafted.layers.map(({ name }) => name);
    const having = (role) => names.filter((name) => roleOf(name) === String(role));
    return { rank: names.map((_, k) => having(k + 1)).filter((tier) => tier.length), features: having("clue") };
  }

  // Posts

  function showPosts() {
    const placed = posts.rows.map(({ name, lon, lat }) => ({ name, lon: parseFloat(lon), lat: parseFloat(lat) }));
    map?.drawPosts(placed.filter(({ lon, lat }) => Number.isFinite(lon + lat)));
    byId("settings").classList.toggle("has-posts", posts.rows.length > 0);
    byId("place").hidden = !map?.ground.onEarth;
  }

  function editPosts() {
    postsEdited = true;
    showPosts();
  }

  function addPost(lon, lat) {
    const like = posts.rows.at(-1) ?? { patrols: 4, hours: 6, days: 1 };
    let number = posts.rows.length + 1;
    while (posts.rows.some(({ name }) => name === `Post ${number}`)) number++;
    const line = posts.add({ ...like, name: `Post ${number}`, lon, lat });
    editPosts();
    line.querySelector("input").select();
    line.querySelector("input").focus();
  }

  function placing(on) {
    byId("draft").classList.toggle("placing", on);
    byId("place").textContent = on ? "Now click the map, or press Enter on it" : "Place a post on the map";
    if (on) byId("draft-map").focus();
  }

  function placePost({ lng, lat }) {
    if (!byId("draft").classList.contains("placing")) return;
    placing(false);
    addPost(lng.toFixed(5), lat.toFixed(5));
  }

  byId("place").onclick = () => placing(!byId("draft").classList.contains("placing"));
  byId("add-post").onclick = () => addPost("", "");

  // Steps, and saving

  function goTo(wanted) {
    step = wanted;
    const last = step === steps.length - 1;
    steps.forEach((fieldset, k) => (fieldset.hidden = k !== step));
    all("[data-step]").forEach((tab, k) => (tab.ariaCurrent = k === step));
    byId("back").hidden = campaign.exists || step === 0;
    byId("next").hidden = campaign.exists || last;
    byId("save").hidden = !campaign.exists && !last;
    byId("start").hidden = campaign.exists || step > 0;
    placing(false);
  }

  async function advance(by) {
    if (by > 0 && !(await filesRead(form))) return;
    goTo(step + by);
    all("[data-step]")[step].focus();
  }

  all("[data-step]").forEach((tab, k) => (tab.onclick = () => goTo(k)));
  byId("back").onclick = () => advance(-1);
  byId("next").onclick = () => advance(1);
  steps.forEach((fieldset, k) => fieldset.addEventListener("reveal", () => goTo(k)));

  function clear() {
    forgetFiles(form);
    discard(layers.rows.map(({ ticket }) => ticket));
    layers.replace([]);
    roles.clear();
    form.reset();
    all("[data-shown]", form).forEach((input) => delete input.dataset.shown);
    [postsEdited, step] = [false, 0];
    byId("cutting").hidden = true;
  }

  async function save() {
    if (byId("save").hidden) return advance(1); // Enter was pressed in a field.
    if (!(await filesRead(form))) return;
    const given = { ...gathered(), ...ranking() };
    const done = campaign.exists ? await confirmed("Save these settings?", await ask("settings", given)) : await ask("create", given);
    if (!done) return;
    clear();
    await refresh(done, "plan");
  }

  // A field that was just left may have started a draft, which must not swallow the press.
  let saving = false;
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (saving) return;
    saving = true;
    await work(form, "Checking", save).finally(() => (saving = false));
  };

  async function switchTo(action, given) {
    const done = await ask(action, given);
    clear();
    plan.forget();
    await refresh(done, "plan");
  }

  byId("start").onsubmit = button(byId("start"), "Making the demo park", () => switchTo("demo"));
  byId("in-demo").onsubmit = button(byId("in-demo"), "Closing", () => switchTo("demo"));
  byId("demo-files").onclick = button(byId("in-demo"), "Packing", () => ask("demo_files"));
  onFiles(byId("start").elements.export, (files) => files.length && switchTo("restore", { files }));

  return {
    update() {
      stale = true;
      offerValues(all("[name]", form).filter(({ name }) => name in campaign.values), campaign.values);
      if (!postsEdited) posts.replace(campaign.posts ?? []);
      all("[data-held]").forEach((field) => (field.hidden = !campaign.held?.[field.dataset.held]));
      form.classList.toggle("starting", !campaign.exists);
      byId("save").textContent = campaign.exists ? "Save settings" : "Create the campaign";
      goTo(step);
    },
    open: () => stale && redraft(),
  };
})();
