function sortBy(header) {
  const last = header.getAttribute("aria-sort");
  const descending = last ? last === "ascending" : header.classList.contains("largest-first");
  for (const other of header.parentNode.cells) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", descending ? "descending" : "ascending");
  const body = header.closest("table").tBodies[0];
  const cell = (row) => row.cells[header.cellIndex];
  const number = (one) => Number(one.dataset.value.replace("inf", "Infinity"));
  const compare = header.classList.contains("number")
    ? (a, b) => number(a) - number(b)
    : (a, b) => a.textContent.localeCompare(b.textContent, "en", { numeric: true });
  const blank = (row) => cell(row).textContent === "";
  body.append(
    ...[...body.rows].sort((a, b) =>
      blank(a) || blank(b) ? blank(a) - blank(b) : (descending ? -1 : 1) * compare(cell(a), cell(b)),
    ),
  );
}

/** Keep the rows that hold every word, in any order. */
function filterBy(input) {
  const words = input.value.toLowerCase().split(/\s+/);
  const rows = all("tbody tr", input.parentNode);
  for (const row of rows) {
    const text = [...row.cells].map((cell) => cell.textContent.toLowerCase()).join(" ");
    row.hidden = !words.every((word) => text.includes(word));
  }
  // The sums are of all the rows, so they must not stand under a few.
  for (const sums of all("tfoot", input.parentNode)) sums.hidden = rows.some((row) => row.hidden);
  input.parentNode.querySelector(".no-rows").hidden = rows.some((row) => !row.hidden);
}

function csvField(cell) {
  if (cell.dataset.value) return cell.dataset.value;
  // A spreadsheet would take such text for a formula.
  const text = cell.textContent.replace(/^(?=\s*[=+\-@])/, "'");
  return `"${text.replaceAll('"', '""')}"`;
}

/** Save the rows as they are filtered and sorted, with their numbers unrounded. */
function saveTable(exhibit) {
  const lines = all(":is(thead, tbody) tr:not([hidden])", exhibit).map((row) => [...row.cells].map(csvField).join());
  const byteOrderMark = "\ufeff"; // Without it, Excel misreads accents.
  const text = byteOrderMark + lines.join("\r\n") + "\r\n";
  download(`${exhibit.id}.csv`, new Blob([text], { type: "text/csv" }));
}
