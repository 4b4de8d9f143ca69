// The tables of a reading, with their doubtful cells marked.

import { make } from "./dom.js";

export function summary({ tables, reason }) {
  const sizes = tables.map(({ rows, columns }) => `${rows} by ${columns}`).join(", ");
  return `Rows by columns: ${sizes}.${reason && ` ${reason}.`}`;
}

// The table and a link that saves it. `outline` is given each cell that is not empty.
export function table({ cells, csv }, outline) {
  const element = make("table");
  for (const own of cells) {
    const row = element.insertRow();
    for (const cell of own) {
      const item = Object.assign(row.insertCell(), { textContent: cell.text, title: cell.reason });
      item.dataset.status = cell.status;
      if (cell.status !== "blank") outline(item, cell);
    }
  }
  const frame = make("div", { tabIndex: 0, role: "region", ariaLabel: "Table" });
  frame.append(element);
  const href = `data:text/csv;charset=utf-8,${encodeURIComponent(csv)}`;
  return [frame, make("a", { href, download: "table.csv", textContent: "Download as CSV" })];
}
