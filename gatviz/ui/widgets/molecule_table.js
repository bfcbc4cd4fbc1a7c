// Paints one page of the table. Sorting and paging happen in Python. Users' text is only ever text.

export default async function ({ parentElement: root, data, setTriggerValue }) {
  const { el, button } = await import(new URL("gatviz/web/dom.js", location.href).href);
  const { rows, columns, page, sort, rising, first, size, total } = data;
  const act = (action) => () => setTriggerValue("act", action);
  const kind = (column) => (columns[column].numeric ? "number" : columns[column].title === "warning" ? "warning" : "");

  const header = ({ title }, column) => {
    const state = column === sort ? { "aria-sort": rising ? "ascending" : "descending" } : {};
    const label = title[0].toUpperCase() + title.slice(1);
    return el("th", kind(column), button("", label, act({ sort: column }), { id: `sort${column}` }), state);
  };
  const line = ({ index, smiles, svg, cells }) => {
    const picture = el("span", "structure");
    picture.style.maskImage = `url("data:image/svg+xml,${encodeURIComponent(svg)}")`;
    const open = el("button", "", picture, { type: "button", title: smiles, "aria-label": `Open ${smiles}` });
    const row = el("tr", "", [el("td", "index", String(index)), el("td", "", open), ...cells.map((cell, column) => el("td", kind(column), cell))]);
    row.addEventListener("click", act({ open: index }));
    return row;
  };
  const step = (text, to, possible) => button("step", text, act({ page: to }), { id: text, ...(possible ? {} : { disabled: "" }) });
  const range = `${(first + 1).toLocaleString("en")} to ${(first + rows.length).toLocaleString("en")} of ${total.toLocaleString("en")}`;

  const focused = root.activeElement?.id;
  root.querySelector(".molecules")?.remove();
  root.append(
    el("div", "molecules", [
      el("div", "scroller", el("table", "", [
        el("thead", "", el("tr", "", [el("th", "index", "#"), el("th", "", "Structure"), ...columns.map(header)])),
        el("tbody", "", rows.map(line)),
      ])),
      el("nav", "", [el("span", "hint", "Click a molecule to open it."), el("span", "range", range), step("Previous", page - 1, page > 0), step("Next", page + 1, first + size < total)]),
    ]),
  );
  if (focused) root.getElementById(focused)?.focus();
}
