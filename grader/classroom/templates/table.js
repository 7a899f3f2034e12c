const table = document.getElementById("students");
const body = table.tBodies[0];
const headers = [...table.tHead.rows[0].cells];
const byText = new Intl.Collator(undefined, { numeric: true }).compare;

function compare(a, b) {
  if (a.dataset.value !== undefined) return a.dataset.value - b.dataset.value;
  return byText(a.textContent, b.textContent);
}

headers.forEach((header, column) => header.addEventListener("click", () => {
  const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  headers.forEach((other) => other.removeAttribute("aria-sort"));
  header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const rows = [...body.rows].sort((a, b) => sign * compare(a.cells[column], b.cells[column]));
  body.replaceChildren(...rows);
}));

const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

document.getElementById("filter").addEventListener("input", (event) => {
  const wanted = plain(event.target.value.trim());
  for (const row of body.rows) row.hidden = !plain(row.textContent).includes(wanted);
});
