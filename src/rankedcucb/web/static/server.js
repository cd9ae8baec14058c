// Asking the server. Every request names the version of the campaign that the page shows.

const token = new URLSearchParams(location.search).get("token");
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
let campaign = { version: null }; // as the action "state" last gave it

class Refusal extends Error {}

const SILENT = "The app does not answer. Is it still running in its terminal?";
const FAILURES = {
  403: "The app has been started again since this page was opened. Open the new link that it printed.",
  413: "That is too much to send at once.",
};

function accepted(status, answer) {
  if (status !== 200) throw new Refusal(FAILURES[status] ?? "Something went wrong, and nothing was changed. The terminal may say why.");
  if (answer?.error) throw Object.assign(new Refusal(answer.error), answer);
  return answer;
}

function send(path, body) {
  return fetch(path, { method: "POST", headers: { "X-Token": token }, body }).catch(() => {
    throw new Refusal(SILENT);
  });
}

async function ask(action, form = {}) {
  const response = await send(`/do/${action}`, JSON.stringify({ version: campaign.version, ...form }));
  const name = response.headers.get("Content-Disposition")?.split("''")[1];
  if (!name) return accepted(response.status, response.ok ? await response.json() : null);
  const href = URL.createObjectURL(await response.blob());
  element("a", { download: decodeURIComponent(name), href }).click();
}

// Files that were chosen together stay together, as a Shapefile's must. Returns their tickets.
async function upload(files) {
  const tickets = [];
  for (const file of files) {
    const request = new XMLHttpRequest();
    request.open("POST", `/upload?${new URLSearchParams({ name: file.name, beside: tickets[0] ?? "" })}`);
    request.setRequestHeader("X-Token", token);
    request.responseType = "json";
    request.upload.onprogress = ({ loaded, total }) => (progress.share = loaded / total);
    await new Promise((resolve, reject) => {
      request.onload = resolve;
      request.onerror = () => reject(new Refusal(SILENT));
      request.send(file);
    }).finally(() => (progress.share = null));
    tickets.push(accepted(request.status, request.response).ticket);
  }
  return tickets;
}

const discard = (files) => files?.length && ask("discard", { files }).catch(() => {});

// The bar at the foot of the page, for as long as any job is slow.
const progress = {
  jobs: new Set(),
  share: null,
  news: "",
  async during(label, job) {
    const entry = { label, began: Date.now() };
    this.jobs.add(entry);
    try {
      return await job();
    } finally {
      this.jobs.delete(entry);
      this.show();
    }
  },
  show() {
    const job = [...this.jobs].findLast(({ began }) => Date.now() - began > 300);
    const [bar, words] = byId("busy").children;
    byId("busy").hidden = !job || byId("question").open;
    if (!job) return void (this.news = "");
    this.share === null ? bar.removeAttribute("value") : (bar.value = this.share);
    const seconds = Math.round((Date.now() - job.began) / 1000);
    words.textContent = `${job.label}… ${seconds} s. ${this.news}`;
    if (seconds > 2 && !byId("busy").hidden) send("/news").then(async (answer) => answer.ok && (this.news = await answer.json()), () => {});
  },
};
setInterval(() => progress.show(), 400);
