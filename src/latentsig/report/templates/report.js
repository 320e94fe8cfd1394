for (const box of document.querySelectorAll(".table")) {
  const table = box.querySelector("table"), body = table.tBodies[0], headers = [...table.tHead.rows[0].cells];

  box.querySelector("input").addEventListener("input", ({ target }) => {
    const words = target.value.toLowerCase().split(/\s+/);
    for (const row of body.rows) {
      const text = [...row.cells].map(cell => cell.textContent).join("\t").toLowerCase();
      row.hidden = !words.every(word => text.includes(word));
    }
  });

  headers.forEach((header, column) => {
    const compare = header.classList.contains("n") ? (a, b) => a - b : new Intl.Collator("en", { numeric: true }).compare;
    const sort = () => {
      const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      headers.forEach(other => other.removeAttribute("aria-sort"));
      header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      const text = row => row.cells[column].textContent;
      // Empty cells go last in either direction.
      body.append(...[...body.rows].sort((a, b) => !text(a) - !text(b) || sign * compare(text(a), text(b))));
    };
    header.addEventListener("click", sort);
    header.addEventListener("keydown", ({ key }) => key === "Enter" && sort());
  });

  box.querySelector("button").addEventListener("click", () => {
    // A spreadsheet would run text that starts like a formula.
    const inert = text => /^[-=+@]/.test(text) && isNaN(text) ? `'${text}` : text;
    const quoted = text => /[\t\r\n"]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
    const lines = [...table.rows].filter(row => !row.hidden)
      .map(row => [...row.cells].map(cell => quoted(inert(cell.textContent))).join("\t") + "\n");
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob(lines, { type: "text/tab-separated-values" }));
    link.download = `${box.dataset.name}-shown.tsv`;
    link.click();
  });
}
