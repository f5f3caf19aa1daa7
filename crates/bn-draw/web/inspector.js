// The drawer under the picture, which leads from the selected card to its relatives.

import { element, part } from "./dom.js";
import { relatives } from "./scene.js";

/** @import { Card } from "./scene.js" */
/** @import { Viewer } from "./viewer.js" */

/**
 * A button that goes to a card.
 * @param {Viewer} viewer
 * @param {Card} card
 */
export function cardLink(viewer, card, text = card.label) {
  return element("button", { className: "link", onclick: () => viewer.reveal(card) }, text);
}

/**
 * @param {Viewer} viewer
 * @param {Card | undefined} card
 */
export function inspect(viewer, card) {
  const drawer = part("#inspector", HTMLElement);
  const list = part("#relatives", HTMLElement);
  // The focused control is about to go, and the keyboard must not be left at the top of the page.
  if (!card && drawer.contains(document.activeElement)) viewer.stage.focus();
  if (card && list.contains(document.activeElement)) drawer.focus();
  drawer.hidden = !card;
  document.body.classList.toggle("inspecting", Boolean(card));
  if (!card) return;

  const name = card.label === card.name ? [] : [" ", element("code", {}, card.name)];
  part("#selected", HTMLElement).replaceChildren(card.label, ...name);
  const { parents, children, neighbours } = relatives(card);
  const rows = [];
  for (const [heading, cards] of Object.entries({
    Parents: parents,
    Children: children,
    Neighbours: neighbours,
  })) {
    if (cards.size === 0) continue;
    const links = [...cards].map((relative) => cardLink(viewer, relative));
    rows.push(element("dt", {}, heading), element("dd", {}, ...links));
  }
  list.replaceChildren(...rows);
}
