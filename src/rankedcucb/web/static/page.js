// The page as a whole: its tabs, and keeping them in step with the campaign.

const TABS = { plan, record, checks, settings: setup };
let openTab = "plan";

function showTab(tab) {
  openTab = campaign.exists ? tab : "settings";
  all(".tab").forEach((section) => (section.hidden = section.id !== openTab));
  all("[data-tab]").forEach((each) => (each.ariaCurrent = each.dataset.tab === openTab));
  TABS[openTab].open();
}

// Show the campaign as it is now, with the receipt of what was just `done`.
async function refresh(done = null, tab = null, sameGround = false) {
  campaign = await ask("state");
  byId("message").replaceChildren(...(done ? [receipt(done)] : []));
  byId("name").textContent = campaign.demo ? "Synthetic park" : byId("name").dataset.own;
  byId("in-demo").hidden = !campaign.demo;
  byId("tabs").hidden = byId("history").hidden = !campaign.exists;
  byId("status").textContent = campaign.status ?? "";
  byId("last").textContent = campaign.last ?? "";
  byId("undo").hidden = !campaign.canUndo;
  Object.values(TABS).forEach((each) => each.update(sameGround));
  showTab(tab ?? openTab);
  if (tab) all("[data-tab]").find((each) => each.dataset.tab === tab).focus();
}

async function outdated(message) {
  await work(byId("history"), "Refreshing", () => refresh());
  const note = element("p", { className: "error", role: "alert" }, `${message} The page now shows it as it is. Look again before you go on.`);
  byId("message").replaceChildren(note);
  note.scrollIntoView({ block: "nearest" });
}

byId("history").onsubmit = button(byId("history"), "Checking", async () => {
  const done = await confirmed("Undo the last change?", await ask("undo"));
  if (done) await refresh(done);
});

for (const each of all("[data-tab]")) {
  each.onclick = () => {
    byId("message").replaceChildren();
    showTab(each.dataset.tab);
  };
}
work(byId("message"), "Opening", () => refresh());
