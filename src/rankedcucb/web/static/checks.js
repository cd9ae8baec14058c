// Looking back, and what goes to others.

const checks = (() => {
  const answer = (id, given) => async () => {
    const version = campaign.version;
    const { html } = await ask(id, given?.());
    if (version === campaign.version) byId(id).querySelector(".outcome").innerHTML = html;
  };

  byId("backtest").onsubmit = button(byId("backtest"), "Forecasting the past", answer("backtest"));
  byId("score").onsubmit = button(byId("score"), "Scoring", answer("score", () => ({ ...values(byId("score")), period: plan.period() })));
  byId("share").onsubmit = button(byId("share"), "Writing", () => ask("share", values(byId("share"))));
  byId("export").onsubmit = button(byId("export"), "Packing", () => ask("export"));
  byId("score").elements.plan.oninput = ({ target }) => tickets.get(target)?.length && askAgain(target.form);
  onFiles(byId("score").elements.plan, async (files) => offerColumns("plan", (await ask("columns", { files })).names));

  return {
    update: () => all(".outcome", byId("checks")).forEach((place) => place.replaceChildren()),
    open() {
      if (byId("reviews").querySelector(".outcome").children.length) return;
      work(byId("reviews"), "Comparing", answer("reviews"));
    },
  };
})();
