// What all forms share: their values, their files, and where a refusal goes.

const tickets = new Map(); // a file input -> its uploads

// The second click of a double click would land on whatever the first has put there.
document.addEventListener("click", (event) => {
  if (event.detail < 2 || !event.target.closest("button")) return;
  event.preventDefault();
  event.stopPropagation();
}, true);

// Run `job` with a progress bar, and put a refusal beside the field that it concerns.
async function work(form, label, job, field = null) {
  all(".error", form).forEach((old) => old.remove());
  all("[aria-invalid]", form).forEach((old) => old.removeAttribute("aria-invalid"));
  form.running = (form.running ?? 0) + 1;
  form.ariaBusy = true;
  try {
    await progress.during(label, job);
    return true;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (error.outdated) await outdated(error.message);
    else refuse(form, error, field);
    return false;
  } finally {
    form.ariaBusy = --form.running > 0;
  }
}

// As `work`, for a button: it does nothing while its form is at work.
const button = (form, label, job) => (event) => {
  event.preventDefault();
  if (form.ariaBusy !== "true") work(form, label, () => job(event));
};

function refuse(form, { message, option, choices }, fallback) {
  const name = CSS.escape((option ?? "-").replaceAll("-", "_").replace(/^floor$/, "floors"));
  const named = form.querySelector(`[data-option~="${name}"]`) ?? form.querySelector(`[name="${name}"]`);
  const holder = all("[type=file]", form).find(({ files }) => [...files].some((file) => message.includes(file.name)));
  const input = named ?? holder ?? fallback;
  const note = element("div", { className: "error", role: "alert" }, message);
  if (choices?.length && named) note.append(tickBoxes(choices, named));
  all(".error", form).forEach((old) => old.remove());
  if (input) {
    input.dispatchEvent(new Event("reveal", { bubbles: true }));
    input.closest("details")?.setAttribute("open", "");
    input.setAttribute("aria-invalid", "true");
  }
  if (input?.checkVisibility()) {
    (input.closest(".field") ?? input).after(note);
    if (named) input.focus();
  } else form.append(note);
  note.scrollIntoView({ block: "nearest" });
}

function tickBoxes(choices, input) {
  const boxes = choices.slice(0, 60).map((value) => element("input", { type: "checkbox", value }));
  const oninput = () => (input.value = boxes.filter((box) => box.checked).map((box) => box.value).join(","));
  return element("div", { oninput }, ...boxes.map((box) => element("label", {}, box, " ", element("bdi", {}, box.value))));
}

function values(form) {
  const read = (input) => (input.type === "file" ? tickets.get(input) ?? [] : input.type === "checkbox" ? input.checked : input.value.trim());
  return Object.fromEntries(all("[name]", form).map((input) => [input.name, read(input)]));
}

// Show the campaign's value in each field, unless the user has typed another there.
function offerValues(inputs, held) {
  for (const input of inputs) {
    const typed = input.dataset.shown !== undefined && input.value !== input.dataset.shown;
    input.dataset.shown = held[input.name];
    if (!typed) input.value = held[input.name];
  }
}

// `then` runs once the files that were chosen have been sent.
function onFiles(input, then) {
  input.onchange = () => (input.reading = work(input.form, "Reading", async () => {
    const chosen = (input.choice = [...input.files]);
    input.unread = chosen.length > 0;
    discard(tickets.get(input));
    tickets.delete(input);
    const sent = await upload(chosen);
    if (input.choice !== chosen) return discard(sent); // Others have been chosen meanwhile.
    tickets.set(input, sent);
    await then(sent);
    input.unread = false;
  }, input));
}

// A form must not be sent without a file that is still on its way, or that could not be read.
async function filesRead(form) {
  for (const input of all("[type=file]", form)) {
    await input.reading;
    if (input.unread) await input.onchange();
    if (input.unread) return false;
  }
  return true;
}

function forgetFiles(form) {
  for (const input of all("[type=file]", form)) {
    discard(tickets.get(input));
    tickets.delete(input);
    Object.assign(input, { value: "", unread: false });
  }
}

// What was said of one file, such as its order of dates or leave to overwrite, is not said of the next.
function askAgain(form) {
  const once = all("details [name]:not([data-column]), [type=checkbox][name]", form);
  once.forEach((input) => (input.type === "checkbox" ? (input.checked = false) : (input.value = input.defaultValue ?? "")));
}

function offerColumns(list, names) {
  byId(`columns-${list}`).replaceChildren(...names.map((value) => element("option", { value })));
}

const paragraphs = (lines) => lines.map((line) => element("p", {}, line));
const receipt = ({ lines }) => element("div", { className: "done" }, ...paragraphs(lines));

// Show what a preview says, and make just that change if the user confirms it.
async function confirmed(title, preview) {
  if (!preview.ticket) return preview;
  if (preview.asks ?? true) {
    const dialog = byId("question");
    dialog.querySelector("h3").textContent = title;
    dialog.querySelector("div").replaceChildren(...paragraphs(preview.lines));
    dialog.returnValue = "no";
    dialog.showModal();
    await new Promise((resolve) => (dialog.onclose = resolve));
    if (dialog.returnValue !== "yes") return null;
  }
  return progress.during("Saving", () => ask("confirm", { ticket: preview.ticket }));
}
