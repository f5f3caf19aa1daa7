// The target, and its posterior, which so stays in view wherever the picture is.

import { element, part, refill } from "../../bn-draw/web/dom.js";
import { gauge, percent } from "./words.js";

/** @import { Session } from "./session.js" */

/** @param {Session} session */
export function listTargets({ model, address }) {
  const choice = part("#target", HTMLSelectElement);
  const uses = Map.groupBy(model.variables, ({ label }) => label);
  const options = model.variables.map(({ name, label }, index) => {
    const isAmbiguous = uses.get(label)?.length !== 1;
    return new Option(isAmbiguous ? `${label} (${name})` : label, String(index));
  });
  const { compare } = new Intl.Collator(undefined, { numeric: true });
  options.sort((a, b) => compare(a.text, b.text));
  choice.replaceChildren(new Option("Choose a variable to explain", ""), ...options);
  choice.onchange = () =>
    address.aim(choice.value ? model.variables[Number(choice.value)].name : undefined);
}

/** @param {Session} session */
export function renderTarget(session) {
  const { target, bars, model, cards } = session;
  part("#target", HTMLSelectElement).value = target ? String(target.index) : "";
  const list = part("#posterior", HTMLElement);
  if (!target) {
    list.replaceChildren();
    return;
  }
  const { states } = model.variables[target.index];
  const { probabilities, moments } = cards.read(target);
  // Numbers for other findings never stand here.
  const isReady = bars === "ready";
  const value = (/** @type {string} */ text) =>
    element("span", { className: "number" }, isReady ? text : "…");
  const rows = states.map((state, index) => {
    const probability = isReady ? probabilities[index] : 0;
    return element(
      "li",
      {},
      element("span", {}, state),
      gauge(probability),
      value(percent(probability)),
    );
  });
  if (states.length === 0)
    rows.push(element("li", {}, element("span", {}, "Mean ± deviation"), value(moments)));
  refill(list, rows);
}
