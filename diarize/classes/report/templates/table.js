const body = document.querySelector("#students tbody");
const rows = [...body.rows];
const [search, show, shown] = ["search", "show", "shown"].map((id) => document.getElementById(id));
const collator = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" });
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

function filter() {
  for (const row of rows) {
    const isNamed = plain(row.cells[0].textContent).includes(plain(search.value.trim()));
    const isWanted = !show.value || row.cells[show.value].dataset.order === "0";
    row.hidden = !(isNamed && isWanted);
  }
  const count = rows.filter((row) => !row.hidden).length;
  shown.textContent = count < rows.length ? `${count} of ${rows.length} shown` : "";
}

function sortBy(header) {
  const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  const key = (row) => row.cells[header.cellIndex].dataset.order ?? row.cells[0].textContent;
  for (const other of header.parentElement.cells) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  body.append(...[...rows].sort((a, b) => sign * collator.compare(key(a), key(b))));
}

for (const header of document.querySelectorAll("#students th.sorts")) {
  const button = document.createElement("button");
  button.append(...header.childNodes);
  button.addEventListener("click", () => sortBy(header));
  header.append(button);
}
search.addEventListener("input", filter);
show.addEventListener("change", filter);
window.addEventListener("pageshow", filter);
document.getElementById("controls").hidden = false;
