// Finding a card by its label or its name.

import { part } from "./dom.js";

/** @import { Card } from "./scene.js" */
/** @import { Viewer } from "./viewer.js" */

/**
 * Text without what people do not type alike: case, accents, and the marks between words.
 * @param {string} text
 */
export function simplified(text) {
  const unaccented = text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "");
  return unaccented
    .toLowerCase()
    .replace(/[\s_.-]+/g, " ")
    .trim();
}

/**
 * The cards that have every word of `text`, the closest first.
 * @param {Card[]} cards
 * @param {string} text
 */
function matching(cards, text) {
  const phrase = simplified(text);
  if (!phrase) return [];
  const words = phrase.split(" ");
  const found = [];
  for (const card of cards) {
    const spellings = [simplified(card.label), simplified(card.name)];
    const letters = spellings.map((spelling) => spelling.replaceAll(" ", "")).join(" ");
    if (!words.every((word) => letters.includes(word))) continue;
    const grades = [
      spellings.includes(phrase),
      spellings.some((spelling) => spelling.startsWith(phrase)),
      spellings.some((spelling) => spelling.includes(phrase)),
      true,
    ];
    found.push({ card, grade: grades.indexOf(true) });
  }
  found.sort((a, b) => a.grade - b.grade || a.card.label.length - b.card.label.length);
  return found.map(({ card }) => card);
}

/** @param {Viewer} viewer */
export function followSearch(viewer) {
  const box = part("#search", HTMLInputElement);
  const count = part("#matches", HTMLOutputElement);
  let position = 0;

  /** @param {number} step From the present match, or 0 for the first. */
  function find(step) {
    const found = matching(viewer.scene.cards, box.value);
    if (found.length === 0) {
      count.value = box.value.trim() && "no match";
      viewer.select(undefined);
      return;
    }
    position = step === 0 ? 0 : (position + step + found.length) % found.length;
    count.value = `${position + 1} of ${found.length}`;
    viewer.reveal(found[position]);
  }

  box.addEventListener("input", () => find(0));
  box.addEventListener("keydown", (event) => {
    if (event.key === "ArrowDown") find(1);
    else if (event.key === "ArrowUp") find(-1);
    else if (event.key === "Enter") viewer.focusSelected();
    else return;
    event.preventDefault();
  });
}
