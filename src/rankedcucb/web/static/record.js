// Recording patrols, and taking an import out again.

const record = (() => {
  const forms = [byId("from-tracks"), byId("from-log")];
  let map = null;

  function choose(id) {
    forms.forEach((form) => (form.hidden = form.id !== id));
    all("[data-form]").forEach((tab) => (tab.ariaCurrent = tab.dataset.form === id));
    forms.forEach(dropPreview);
  }

  function dropPreview(form) {
    form.preview = null;
    form.edits = (form.edits ?? 0) + 1;
    form.querySelector(".confirm").hidden = true;
    form.querySelector(".outcome").replaceChildren();
    byId("traces").hidden = true;
  }

  async function look(form) {
    const given = values(form);
    const files = all("[type=file]", form).flatMap((input) => given[input.name]);
    const chosen = all("[data-column]", form).flatMap((input) => input.value.split(","));
    const { names, rows } = await ask("columns", { ...given, files, chosen });
    offerColumns(form.id === "from-log" ? "log" : "tracks", names);
    const row = (cells, k) => element("tr", {}, ...cells.map((cell) => element(k ? "td" : "th", { dir: "auto" }, cell)));
    form.querySelector(".preview")?.replaceChildren(...(rows.length ? [element("table", {}, ...rows.map(row))] : []));
  }

  async function draw({ tracks, finds }) {
    const { ground } = await ask("draft");
    byId("traces").hidden = false;
    map?.remove();
    map = new ParkMap(byId("traces-map"), byId("traces-legend"), ground);
    map.paint({ legend: "To be recorded" });
    map.drawLines(["track", tracks], { dot: ["find", finds] });
  }

  for (const form of forms) {
    const confirm = form.querySelector(".confirm");
    form.oninput = ({ target }) => {
      if (target.type === "file" && tickets.get(target)?.length) askAgain(form);
      dropPreview(form);
    };
    all("[type=file]", form).forEach((input) => onFiles(input, () => look(form)));
    all("[data-column]", form).forEach((input) => (input.onchange = () => look(form).catch(() => {})));
    form.onsubmit = button(form, "Checking", async () => {
      dropPreview(form);
      const edits = form.edits;
      const preview = await ask("record", values(form));
      if (edits !== form.edits) return; // It is of a form that has since been edited.
      form.preview = preview;
      form.querySelector(".outcome").replaceChildren(receipt(preview));
      confirm.hidden = !preview.ticket;
      confirm.focus();
      if (preview.traces) await draw(preview.traces);
    });
    confirm.onclick = () => {
      const { ticket } = form.preview ?? {};
      dropPreview(form);
      if (ticket) work(form, "Recording", async () => {
        const done = await ask("confirm", { ticket });
        forgetFiles(form);
        askAgain(form);
        form.querySelector(".preview")?.replaceChildren();
        plan.forget();
        await refresh(done, "record");
      });
    };
  }

  all("[data-form]").forEach((tab) => (tab.onclick = () => choose(tab.dataset.form)));
  choose("from-tracks");
  byId("imports").onsubmit = button(byId("imports"), "Checking", async ({ submitter }) => {
    const done = await confirmed("Withdraw this import?", await ask("withdraw", { number: submitter.value }));
    if (done) await refresh(done, "record");
  });

  return {
    update() {
      byId("imports").innerHTML = campaign.imports ?? "";
      forms.forEach(dropPreview);
    },
    open() {},
  };
})();
