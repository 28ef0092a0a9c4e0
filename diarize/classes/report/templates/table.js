const body = document.querySelector("#students tbody");
const rows = [...body.rows];
const headers = [...document.querySelectorAll("#students th.sorts")];
const [search, show, shown, filtered] = ["search", "show", "shown", "filtered"].map((id) => document.getElementById(id));
const collator = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" });
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
let order = null;

function filter() {
  const name = search.value.trim();
  for (const row of rows) {
    const isNamed = plain(row.cells[0].textContent).includes(plain(name));
    const isWanted = !show.value || row.cells[show.value].dataset.order === "0";
    row.hidden = !(isNamed && isWanted);
  }
  const count = rows.filter((row) => !row.hidden).length;
  const conditions = [show.value && show.selectedOptions[0].text, name && `with "${name}" in the name`];
  shown.textContent = count < rows.length ? `${count} of ${rows.length} shown` : "";
  // The controls are not printed, so this line says what a printed table leaves out.
  filtered.textContent = `Filtered: ${count} of ${rows.length} students, ${conditions.filter(Boolean).join(" and ")}.`;
  filtered.hidden = count === rows.length;
}

function sort({ column, sign }) {
  const key = (row) => row.cells[column].dataset.order ?? row.cells[0].textContent;
  for (const header of headers) header.removeAttribute("aria-sort");
  headers[column].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  body.append(...[...rows].sort((a, b) => sign * collator.compare(key(a), key(b))));
}

// The tab keeps the view for the way back from a student's page. A browser may refuse storage.
function update() {
  filter();
  try {
    sessionStorage.setItem(location.pathname, JSON.stringify({ search: search.value, show: show.value, order }));
  } catch {}
}

function restore() {
  try {
    const view = JSON.parse(sessionStorage.getItem(location.pathname));
    if (view) [search.value, show.value, order] = [view.search, view.show, view.order];
  } catch {}
  if (order) sort(order);
  filter();
}

for (const header of headers) {
  const button = document.createElement("button");
  button.append(...header.childNodes);
  button.addEventListener("click", () => {
    order = { column: header.cellIndex, sign: header.getAttribute("aria-sort") === "ascending" ? -1 : 1 };
    sort(order);
    update();
  });
  header.append(button);
}
search.addEventListener("input", update);
show.addEventListener("change", update);
window.addEventListener("pageshow", restore);
document.getElementById("controls").hidden = false;
