const MORE_ROWS = 100;
const SHOWN_CHARACTERS = 60;

// Each row of a tab-separated file as its `line` and its `cells`. A cell that holds a tab or a line break is in quotes,
// and one that a spreadsheet would run starts with an apostrophe.
function rowsOf(text) {
  return text.match(/(?:"[^"]*"|[^"\n]+)*\n/g).map(line => {
    const written = line.includes('"') ? line.match(/(?:"[^"]*"|[^"\t\n]+)*[\t\n]/g).map(cell => cell.slice(0, -1)) : line.slice(0, -1).split("\t");
    const unquoted = cell => cell.startsWith('"') ? cell.slice(1, -1).replaceAll('""', '"') : cell;
    return { line, cells: written.map(cell => unquoted(cell).replace(/^'(?=[-=+@])/, "")) };
  });
}

function shownNumber(text) {
  const value = Number(text);
  const size = Math.abs(value);
  if (!Number.isFinite(value)) return text;
  if (size >= 1000 && size < 1e9) return value.toFixed(0);
  if (size < 1000 && Number(value.toFixed(4)) === value) return String(Number(value.toPrecision(6)));
  return size < 1e-4 || size >= 1e9 ? value.toExponential(2) : String(Number(value.toPrecision(3)));
}

function shownCell(text, kind) {
  if (kind === "flag") return text === "true" ? "yes" : "no";
  if (kind === "number" && text) return shownNumber(text);
  return text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS + 1).replace(/[,; ][^,; ]*$/, "")} \u2026` : text;
}

// Commas part alternatives. The words of one must stand in the same row or, if they never do, are alternatives too.
function search(rows, query) {
  const matching = words => rows.filter(row => words.every(word => row.text.includes(word)));
  const terms = query.toLowerCase().split(/[,;]/).map(part => part.trim()).filter(Boolean)
    .flatMap(part => matching(part.split(/\s+/)).length ? [part] : part.split(/\s+/));
  if (!terms.length) return { found: rows, absent: [] };
  const each = terms.map(term => matching(term.split(/\s+/)));
  const hits = new Set(each.flat());
  const isExact = row => terms.some(term => row.text.includes(`\t${term}\t`));
  const found = rows.filter(row => hits.has(row));
  return { found: [...found.filter(isExact), ...found.filter(row => !isExact(row))], absent: terms.filter((_, i) => !each[i].length) };
}

function sorted(rows, { place, kind }, sign) {
  const compare = ["number", "whole"].includes(kind) ? (a, b) => a - b : new Intl.Collator("en", { numeric: true }).compare;
  // Empty cells go last in either direction.
  return [...rows].sort(({ cells: a }, { cells: b }) => !a[place] - !b[place] || sign * compare(a[place], b[place]));
}

for (const box of document.querySelectorAll(".table")) {
  const body = box.querySelector("tbody");
  const input = box.querySelector("input");
  const more = box.querySelector("[data-more]");
  const columns = [...box.querySelectorAll("th")].map(header => ({ header, kind: header.className, place: Number(header.dataset.place) }));
  const file = once(async () => {
    const [header, ...rows] = rowsOf(await unpacked(box.dataset.file).text());
    const searched = columns.filter(column => column.kind !== "number");
    rows.forEach(row => row.text = `\t${searched.map(({ place, kind }) => kind === "flag" ? shownCell(row.cells[place], kind) : row.cells[place]).join("\t")}\t`.toLowerCase());
    return { header, rows };
  });
  let limit = body.rows.length;
  let order = rows => rows;

  async function current() {
    const { header, rows } = await file();
    const { found, absent } = search(rows, input?.value ?? "");
    return { header, total: rows.length, found: order(found), absent };
  }

  async function refresh() {
    const { total, found, absent } = await current();
    const searching = Boolean(input?.value.trim());
    const shown = found.slice(0, searching ? Math.max(limit, MORE_ROWS) : limit);
    body.replaceChildren();
    for (const { cells } of shown) {
      const row = body.insertRow();
      for (const { place, kind } of columns) {
        Object.assign(row.insertCell(), { className: kind, textContent: shownCell(cells[place], kind) });
      }
    }
    const among = searching ? `${found.length.toLocaleString("en")} matching rows, out of ${total.toLocaleString("en")}` : `${total.toLocaleString("en")} rows`;
    const lacking = absent.length ? `Nothing matches ${absent.map(term => `"${term}"`).join(", ")}.` : "";
    say(box, `${shown.length ? `Showing ${shown.length} of ${among}.` : ""} ${lacking}`.trim());
    more.hidden = shown.length === found.length;
    box.querySelector("[data-download]").textContent = searching ? "Download the matches" : "Download";
  }

  input?.addEventListener("input", refresh);
  more.addEventListener("click", () => {
    limit = body.rows.length + MORE_ROWS;
    refresh();
  });

  for (const column of columns) {
    const sort = () => {
      const sign = column.header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      columns.forEach(other => other.header.removeAttribute("aria-sort"));
      column.header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      order = rows => sorted(rows, column, sign);
      refresh();
    };
    column.header.addEventListener("click", sort);
    column.header.addEventListener("keydown", ({ key }) => key === "Enter" && sort());
  }

  // A click shows the whole of a cell that is cut short, or else draws the row's gene.
  body.addEventListener("click", async ({ target: cell }) => {
    if (cell.tagName !== "TD" || !getSelection().isCollapsed) return;
    const { header, found } = await current();
    const { cells } = found[cell.parentNode.sectionRowIndex];
    if (cell.textContent.endsWith("\u2026")) {
      cell.textContent = cells[columns[cell.cellIndex].place].replace(/,(?! )/g, ", ");
      cell.classList.add("opened");
    } else {
      showGene(cells[header.cells.indexOf("gene")]);
    }
  });

  box.querySelector("[data-download]").addEventListener("click", async () => {
    const { header, found } = await current();
    download(new Blob([header, ...found].map(row => row.line), { type: "text/tab-separated-values" }), `${box.dataset.name}.tsv`);
  });
}
