// What the panel says above everything else.

import { element, part } from "../../bn-draw/web/dom.js";
import { sentence } from "./words.js";

/** @import { FileFault } from "./server.js" */

/** @param {FileFault | null} fault */
export function showFileFault(fault) {
  const box = part("#file-fault", HTMLElement);
  // It is asked for again and again, and a screen reader would read each rewriting aloud.
  const shown = JSON.stringify(fault);
  if (box.dataset.shown === shown) return;
  box.dataset.shown = shown;
  box.hidden = !fault;
  box.replaceChildren();
  if (!fault) return;
  box.append(element("p", {}, ...sentence(fault.message)));
  if (fault.excerpt) {
    const [before, text, after] = fault.excerpt;
    box.append(element("pre", {}, before, element("mark", {}, text || " "), after));
  }
  box.append(element("p", {}, "This is the last version of the file that could be read."));
}

/**
 * Says that something was dropped from the view.
 * @param {string} what
 * @param {string} cause
 */
export function showDropped(what, cause) {
  const box = part("#dropped", HTMLElement);
  box.append(element("p", {}, element("strong", {}, what), " was dropped: ", ...sentence(cause)));
  box.hidden = false;
}

export function clearDropped() {
  const box = part("#dropped", HTMLElement);
  box.replaceChildren();
  box.hidden = true;
}
