// The selected node's table.

import { element, part } from "../../bn-draw/web/dom.js";
import { ask, Unanswered } from "./server.js";
import { sentence } from "./words.js";

/** @import { Table } from "./server.js" */
/** @import { Session } from "./session.js" */

/** The milliseconds for which a node must stay selected, so that a search lays out no table at each letter. */
const TABLE_DELAY = 120;

let tableTimer = 0;
let tableRequest = new AbortController();

/** @param {Session} session */
export function loadTables(session) {
  const box = part("#tables", HTMLElement);
  const card = session.viewer.selected;
  clearTimeout(tableTimer);
  tableRequest.abort();
  tableRequest = new AbortController();
  const { signal } = tableRequest;
  box.replaceChildren();
  if (!card) return;
  tableTimer = setTimeout(async () => {
    try {
      const tables = await ask(session.model.version, "table", { node: card.index, signal });
      box.replaceChildren(...tables.flatMap(tableParts));
    } catch (fault) {
      // Any other fault is the whole page's, which hears of it from its own questions.
      if (fault instanceof Unanswered)
        box.replaceChildren(element("p", {}, "No table: ", ...sentence(fault.message)));
    }
  }, TABLE_DELAY);
}

/** @param {Table} table */
function tableParts({ heading, keys, columns, rows, rowCount }) {
  if (rowCount === 0) return [element("p", {}, heading)];
  const headings = [
    ...keys.map((key) => element("th", { scope: "col" }, key)),
    ...columns.map((column) => element("th", { scope: "col", className: "number" }, column)),
  ];
  const lines = rows.map(({ given, values }) =>
    element(
      "tr",
      {},
      ...given.map((state) => element("th", { scope: "row" }, state)),
      ...values.map((value) => element("td", {}, value)),
    ),
  );
  const table = element(
    "table",
    {},
    element("caption", {}, heading),
    element("thead", {}, element("tr", {}, ...headings)),
    element("tbody", {}, ...lines),
  );
  if (rows.length === rowCount) return [table];
  return [
    table,
    element(
      "p",
      {},
      ...sentence(`These are the first ${rows.length} of ${rowCount} rows. \`bn show\` prints all`),
    ),
  ];
}
