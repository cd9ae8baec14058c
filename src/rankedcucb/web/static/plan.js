// The plan: trying one, issuing it, and taking it away.

const plan = (() => {
  const form = byId("trial");
  const slider = byId("slider");
  const MOST_LOSS = 0.5; // where the slider ends, if the campaign goes by a cap on lost finds
  // What the user has asked to see. `balance` and `period` are null until they are chosen.
  const nothingAsked = () => ({ balance: null, tried: {}, period: null, issued: false, allTargets: false });
  let want = nothingAsked();
  let shown = null; // the request whose answer is on the screen. Buttons act on that, and on no later wish.
  let atlas = null, loading = null;
  let hasBeliefs = null, hasGround = false; // what the map holds, and need not be sent again

  const byLoss = () => campaign.values.max_loss !== "";
  const untried = ({ tried }) => all(".tried input", form).filter(({ name }) => !(name in tried));
  const percent = (text) => parseFloat(text) / 100;

  function wish() {
    const { balance, tried, period, issued, allTargets } = want;
    const slid = balance === null ? {} : { [byLoss() ? "max_loss" : "reward_weight"]: balance };
    return { version: campaign.version, period: period ?? campaign.period, tried: { ...tried, ...slid }, issued, allTargets };
  }

  // A new trial takes the place of the issued plan on the screen.
  function tryOut(changes) {
    Object.assign(want, changes, { issued: false });
  }

  function load() {
    loading ??= catchUp().finally(() => (loading = null));
    return loading;
  }

  // One request at a time, and then one more if the wish has moved on.
  async function catchUp() {
    byId("planned").classList.add("coming");
    let asked = null;
    while (campaign.exists && JSON.stringify(asked) !== JSON.stringify(wish())) {
      asked = wish();
      const done = await work(form, campaign.posts.length ? "Finding routes" : "Planning", () => fetchPlan(asked));
      if (!done) await showOnlyIssued(asked);
    }
    byId("planned").classList.remove("coming");
  }

  // What was issued can be had, even where no plan can be made now.
  async function showOnlyIssued(asked) {
    const { issued: held } = await ask("issued", asked).catch(() => ({}));
    shown = held ? asked : null;
    byId("planned").classList.add("refused");
    byId("planned").hidden = byId("papers").hidden = !held;
    offerFormats(byId("issued-format"), held ?? {});
  }

  async function fetchPlan(asked) {
    const forecast = JSON.stringify([asked.version, asked.period, want.tried]);
    const answer = await ask("plan", { ...asked, ground: !hasGround, beliefs: hasBeliefs !== forecast });
    if (asked.version !== campaign.version) return;
    shown = { ...asked, period: answer.period };
    byId("planned").hidden = false;
    byId("planned").classList.remove("refused");
    for (const part in answer.html) byId(part).innerHTML = answer.html[part];
    byId("answer").replaceChildren();
    if (answer.ground) {
      atlas?.park?.remove();
      atlas = new Atlas(answer.ground, offerRules);
    }
    hasGround = true;
    hasBeliefs = forecast;
    atlas.show(answer.choice, answer.beliefs);
    showStanding(answer);
    // A limit may follow from the month, or from another limit.
    offerValues(untried(asked), answer.values);
    if (asked.period === wish().period) showPeriod(answer.period);
  }

  function showPeriod(period) {
    const select = form.elements.period;
    if (![...select.options].some(({ value }) => value === period)) select.append(element("option", {}, period));
    select.value = period;
  }

  function showStanding({ issued: held, trial }) {
    const looking = Boolean(held) && (shown.issued || held.same);
    const places = held?.differences === 1 ? "1 location" : `${held?.differences} locations`;
    byId("standing").textContent =
      !held ? "This is a trial. No plan has been issued for this period."
      : looking ? `This is the issued plan, of ${held.day}.`
      : `This is a trial. It differs from the issued plan, of ${held.day}, ${held.differences ? `at ${places}` : "in its details"}.`;
    if (held?.closed) byId("standing").append(` The issued plan goes to places that are now closed or retired: ${held.closed}.`);
    Object.assign(byId("issue"), { hidden: looking, textContent: held ? "Issue this one instead" : "Issue this plan" });
    Object.assign(byId("swap"), { hidden: !held || held.same, textContent: shown.issued ? "Show the trial" : "Show the issued plan" });
    byId("papers").hidden = !held;
    byId("what-if").hidden = Boolean(held) && shown.issued && !held.same;
    document.querySelector("button[data-what=report]").hidden = !held?.whole;
    offerFormats(byId("issued-format"), held ?? {});
    offerFormats(byId("trial-format"), trial);
  }

  function offerFormats(select, { routes, onEarth }) {
    for (const option of select.options) {
      option.hidden = option.disabled = (option.value.startsWith("routes") && !routes) || ("map" in option.dataset && !onEarth);
    }
    select.querySelector("[data-what=routes]").hidden = !routes;
    if (!select.chosen || select.selectedOptions[0].disabled) select.value = all("option:enabled", select)[0].value;
    select.onchange = () => (select.chosen = true);
  }

  function offerRules(i) {
    byId("rule").hidden = i === null;
    all(".error", byId("rule")).forEach((old) => old.remove());
    if (i === null) return;
    const offer = (id, rule, holds, on, off) => Object.assign(byId(id), {
      textContent: holds ? off : on,
      onclick: button(byId("rule"), "Saving", async () =>
        refresh(await ask("mark", { location: atlas.ground.ids[i], rule: holds ? "open" : rule }), null, true)),
    });
    offer("close", "closed", atlas.choice.closed.includes(i), "Close it to patrols", "Open it again");
    offer("require", "require", atlas.choice.required.includes(i), "Require a visit", "Stop requiring it");
    // These change the campaign, and so could not lift a rule that is only being tried.
    byId("close").hidden = Boolean(want.tried.closed) && atlas.choice.closed.includes(i);
    byId("require").hidden = Boolean(want.tried.require) && atlas.choice.required.includes(i);
  }

  // Trying

  function showBalance() {
    const value = want.balance ?? percent(byLoss() ? campaign.values.max_loss : campaign.values.reward_weight);
    slider.max = byLoss() ? 100 * Math.max(MOST_LOSS, percent(campaign.values.max_loss)) : 100;
    slider.value = byLoss() ? 100 * value : 100 - 100 * value;
    byId("balance").value = slider.ariaValueText = byLoss()
      ? `Give up at most ${figure(100 * value)}% of the finds${campaign.values.threats ? ", counted by their harm," : ""} for the ranking.`
      : `The ranking counts for ${figure(100 - 100 * value)}%.`;
    byId("keep").hidden = want.balance === null;
  }

  slider.oninput = () => {
    const balance = (byLoss() ? slider.value : 100 - slider.value) / 100;
    tryOut({ balance });
    showBalance();
    if (campaign.posts.length && shown) atlas.foreshadow(byLoss() ? 1 - balance / MOST_LOSS : balance);
    return load();
  };

  form.elements.period.onchange = () => {
    form.elements.other_period.value = "";
    tryOut({ period: form.elements.period.value });
    load();
  };

  form.onsubmit = (event) => {
    event.preventDefault();
    const edited = all(".tried input", form)
      .filter(({ name, value, dataset }) => value.trim() !== dataset.shown || value.trim() === want.tried[name]);
    const added = all(".added input", form).filter((input) => input.value.trim());
    tryOut({
      tried: Object.fromEntries([...edited, ...added].map((input) => [input.name, input.value.trim()])),
      period: form.elements.other_period.value.trim() || form.elements.period.value,
    });
    load();
  };

  function forget() {
    want = nothingAsked();
    all("details input", form).forEach((input) => (input.value = input.dataset.shown ?? ""));
  }

  byId("forget").onclick = () => {
    const kept = form.elements.period.value;
    forget();
    want.period = kept;
    showBalance();
    load();
  };

  // A button must not act on a plan that is about to leave the screen.
  const onShown = (within, label, job) => button(within, label, async (event) => {
    if (loading) throw new Refusal("The plan is still being made. Press again when it is on the screen.");
    await job(event, shown);
  });

  byId("keep").onclick = button(byId("history"), "Saving", async () => {
    const done = await ask("keep", wish());
    want.balance = null;
    await refresh(done, null, true);
  });
  byId("details").onclick = ({ target }) => {
    if (target.id !== "all-targets") return;
    want.allTargets = true;
    load();
  };
  for (const asks of all("[data-question]")) {
    asks.onclick = onShown(byId("what-if"), "Trying", async (_, about) => {
      const { html } = await ask("what_if", { ...about, question: asks.dataset.question });
      if (about === shown) byId("answer").innerHTML = html;
    });
  }

  // Issuing

  byId("issuing").onsubmit = onShown(byId("issuing"), "Issuing", async (_, about) => {
    const done = await confirmed("Replace the issued plan?", await ask("issue", about));
    if (!done) return;
    want.period = about.period;
    await refresh(done, null, true);
    await loading;
    document.querySelector("button[data-what=sheets]").focus();
  });
  byId("swap").onclick = () => {
    want.issued = !want.issued;
    load();
  };

  function download(choice, ofIssued, within) {
    return onShown(within, "Writing", (_, about) => {
      const [what, format] = choice().split(" ");
      return ask("download", { ...about, what, format, issued: ofIssued });
    });
  }

  all("button[data-what]").forEach((paper) => (paper.onclick = download(() => paper.dataset.what, true, byId("issuing"))));
  byId("get-issued").onclick = download(() => byId("issued-format").value, true, byId("issuing"));
  byId("get-trial").onclick = download(() => byId("trial-format").value, false, byId("what-if"));

  return {
    forget,
    period: () => want.period ?? campaign.period,
    // With `sameGround`, the map keeps its view.
    update(sameGround) {
      hasGround &&= sameGround;
      if (!campaign.exists) return;
      const select = form.elements.period;
      select.replaceChildren(...campaign.periods.map(([value, words]) => element("option", { value }, words)));
      select.value = want.period ?? campaign.period;
      if (form.byLoss !== byLoss()) want.balance = null; // The slider now means something else.
      form.byLoss = byLoss();
      offerValues(untried(want), campaign.values);
      byId("plan").classList.toggle("has-posts", campaign.posts.length > 0);
      showBalance();
    },
    open() {
      if (shown?.version !== campaign.version) load();
    },
  };
})();
