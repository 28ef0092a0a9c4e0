// Additions to forms that also work without them.
"use strict";

const limits = JSON.parse(document.currentScript.dataset.limits);
const STOPPED = "diarize does not answer. Start it again, and open the new address that it prints.";
const NOT_SAVED = "Your last change was not saved. Reload this page.";

function showProblem(input, sentence) {
  document.getElementById(input.getAttribute("aria-describedby")).textContent = sentence;
  input.setAttribute("aria-invalid", Boolean(sentence));
}

const filesIn = (element) => [...element.querySelectorAll("[type=file]")].flatMap((input) => [...input.files]);

function setFiles(input, files) {
  const transfer = new DataTransfer();
  for (const file of files) transfer.items.add(file);
  input.files = transfer.files;
}

// What each input held at its last review. The browser's own choosing replaces that.
const held = new WeakMap();

function addFiles(input, files) {
  const identity = (file) => [file.name, file.size, file.lastModified].join("/");
  // A chosen folder's files would lose their paths.
  const added = files.map((file) => withPath(file, file.webkitRelativePath || file.name));
  const before = input.multiple || !added.length ? (held.get(input) ?? []) : [];
  const known = new Set(before.map(identity));
  setFiles(input, [...before, ...added.filter((file) => !known.has(identity(file)))]);
}

// Takes out what is over the limits, so that it is never sent, and says what is left.
function review(zone, input) {
  const isTooLarge = (file) => file.size > limits.fileBytes && !(input.multiple && /\.zip$/i.test(file.name));
  const chosen = [...input.files];
  let problem = "";
  if (chosen.some(isTooLarge)) {
    problem = `${chosen.filter(isTooLarge).map((file) => file.name).join(", ")} ${limits.fileTooLarge}`;
    setFiles(input, chosen.filter((file) => !isTooLarge(file)));
  }
  const bytes = filesIn(input.form).reduce((sum, file) => sum + file.size, 0);
  if (filesIn(zone).length > limits.files || bytes > 0.99 * limits.requestBytes) {
    problem = filesIn(zone).length > limits.files ? limits.tooManyFiles : limits.requestTooLarge;
    setFiles(input, held.get(input) ?? []);
  }
  held.set(input, [...input.files]);
  showProblem(input, problem);
  showChosen(zone);
}

function showChosen(zone) {
  const files = filesIn(zone);
  const status = zone.querySelector(".chosen");
  status.replaceChildren();
  if (!files.length) return;
  const names = [...new Set(files.map((file) => file.name.split("/")[0]))];
  const rest = names.length > 3 ? ` and ${names.length - 3} more` : "";
  const clear = Object.assign(document.createElement("button"), { type: "button", textContent: "Clear" });
  clear.addEventListener("click", () => {
    for (const input of zone.querySelectorAll("[type=file]")) {
      input.value = "";
      held.delete(input);
    }
    status.replaceChildren();
    zone.querySelector("[type=file]").focus();
  });
  status.append(`${files.length} ${files.length > 1 ? "files" : "file"} chosen: ${names.slice(0, 3).join(", ")}${rest} `, clear);
}

const withPath = (file, path) => new File([file], path, { lastModified: file.lastModified });

async function filesUnder(entry) {
  if (entry.isFile) return [withPath(await new Promise(entry.file.bind(entry)), entry.fullPath.slice(1))];
  const reader = entry.createReader();
  const files = [];
  // A reader gives a folder's entries a hundred at a time.
  while (files.length <= limits.files) {
    const entries = await new Promise(reader.readEntries.bind(reader));
    if (!entries.length) break;
    for (const inner of entries) files.push(...(await filesUnder(inner)));
  }
  return files;
}

async function takeDrop(zone, transfer) {
  const input = zone.querySelector("[type=file]");
  // The items can be read only until the first `await`.
  const dropped = [...transfer.items].filter((item) => item.kind === "file").map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry?.isDirectory ? filesUnder(entry) : [item.getAsFile()];
  });
  const files = await Promise.all(dropped).then((lists) => lists.flat(), () => []);
  if (!files.length) return showProblem(input, "No file could be read in that. Choose it with the button instead.");
  if (files.length > 1 && !input.multiple) return showProblem(input, "Drop one file here, not several.");
  addFiles(input, files);
  review(zone, input);
}

function allowDrops(zones) {
  // A drop beside the zones goes to the first, or the browser would leave the page for the file.
  const zoneOf = (event) => event.target.closest?.("[data-drop]") ?? zones[0];
  const highlight = (target) => zones.forEach((zone) => zone.classList.toggle("over", zone === target));
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  document.addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    highlight(zoneOf(event));
  });
  document.addEventListener("dragleave", () => highlight(null));
  document.addEventListener("drop", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    highlight(null);
    takeDrop(zoneOf(event), event.dataTransfer);
  });
  for (const zone of zones) {
    zone.addEventListener("change", ({ target }) => {
      if (target.type !== "file") return;
      addFiles(target, [...target.files]);
      review(zone, target);
    });
    addEventListener("pageshow", () => {
      // The browser may have put back what was chosen before the page was left.
      for (const input of zone.querySelectorAll("[type=file]")) held.set(input, [...input.files]);
      showChosen(zone);
    });
  }
}

// What is typed is kept with this page's entry in the history, which survives a reload.
function keepTyping(form) {
  // With `shown`, the server can tell that the typing is older than another tab's.
  const fields = [...form.querySelectorAll("textarea, [type=number], [name=shown]")];
  for (const field of fields) field.value = history.state?.[field.name] ?? field.value;
  form.addEventListener("input", () => {
    history.replaceState(Object.fromEntries(fields.map((field) => [field.name, field.value])), "");
  });
  // Once sent, it is the server that has the latest.
  addEventListener("submit", (event) => {
    if (form.elements.shown && !event.defaultPrevented) history.replaceState(null, "");
  });
}

function checkBeforeSending(form) {
  const status = form.querySelector("[data-sending]");
  const idle = status.textContent;
  addEventListener("pageshow", () => (status.textContent = idle));
  form.addEventListener("submit", (event) => {
    for (const field of form.querySelectorAll("textarea, [type=number]")) {
      const isTooLong = field.value.length > limits.characters;
      if (isTooLong || field.validity.badInput) {
        showProblem(field, isTooLong ? limits.textTooLong : "Give a number in digits, or leave this empty.");
        field.focus();
        return event.preventDefault();
      }
    }
    status.textContent = status.dataset.sending;
  });
}

function saveChanges(form) {
  const problem = document.getElementById("students-problem");
  // One at a time, so that an older state never overtakes a newer.
  let saving = null;
  let isChanged = false;
  async function save() {
    while (isChanged) {
      isChanged = false;
      try {
        const response = await fetch(form.dataset.save, { method: "POST", body: new URLSearchParams(new FormData(form)) });
        // The server takes only what differs from `shown`, so a saved change is not made again.
        if (response.ok) form.elements.shown.value = await response.text();
        else problem.textContent = NOT_SAVED;
      } catch {
        problem.textContent = STOPPED;
      }
    }
    saving = null;
  }
  form.addEventListener("input", () => {
    isChanged = true;
    saving ??= save();
  });
  // Leaving the page waits for the last change.
  function afterSaving(event, leave) {
    if (!saving) return;
    event.preventDefault();
    saving.then(leave);
  }
  form.addEventListener("submit", (event) => afterSaving(event, () => form.requestSubmit(event.submitter)));
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a");
    if (link) afterSaving(event, () => link.click());
  });
}

// A large class's page lists the students once, and each list is filled when it is used.
function fillListsOnUse(template) {
  const filled = new WeakSet();
  const fill = ({ target }) => {
    if (target.tagName !== "SELECT" || filled.has(target)) return;
    filled.add(target);
    const present = new Set([...target.options].map((option) => option.value));
    target.append(...[...template.content.cloneNode(true).children].filter((option) => !present.has(option.value)));
  };
  document.addEventListener("focusin", fill);
  document.addEventListener("pointerdown", fill);
}

function offerSuggestion(button) {
  const list = document.getElementById(button.dataset.list);
  button.hidden = false;
  button.addEventListener("click", () => {
    list.value = button.value;
    list.dispatchEvent(new Event("input", { bubbles: true }));
  });
}

async function followReading(status) {
  const state = await fetch(status.dataset.reading).then((response) => response.json()).catch(() => null);
  if (!state) return;
  if (status.textContent !== state.words) status.textContent = state.words;
  for (const [number, cause] of Object.entries(state.causes)) {
    const place = document.getElementById(`cause-${number}`);
    if (place) place.textContent = cause;
  }
  if (state.running) setTimeout(followReading, 1000, status);
}

async function followProgress(box) {
  const [status, bar] = box.children;
  let step;
  try {
    const response = await fetch(box.dataset.progress);
    step = response.ok ? await response.json() : { running: false };
  } catch {
    step = { running: true, words: STOPPED };
  }
  // The address now leads to the result, which takes this page's place in the history.
  if (!step.running) return location.replace(location.pathname);
  if (status.textContent !== step.words) status.textContent = step.words;
  if (step.total) Object.assign(bar, { max: step.total, value: step.done });
  else bar.removeAttribute("value");
  setTimeout(followProgress, 500, box);
}

const zones = [...document.querySelectorAll("[data-drop]")];
if (zones.length) allowDrops(zones);
document.querySelectorAll("[data-entry]").forEach(keepTyping);
document.querySelectorAll("[data-entry]").forEach(checkBeforeSending);
document.querySelectorAll("[data-save]").forEach(saveChanges);
document.querySelectorAll("#owners").forEach(fillListsOnUse);
document.querySelectorAll("[data-list]").forEach(offerSuggestion);
document.querySelectorAll("[data-reading]").forEach(followReading);
document.querySelectorAll("[data-progress]").forEach(followProgress);
