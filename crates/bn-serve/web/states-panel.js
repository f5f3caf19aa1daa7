// The selected variable's states, with a control for every kind of finding.

import { element, part, refill } from "../../bn-draw/web/dom.js";
import { toggled } from "./cards.js";
import { keyOf, reopened, statesLeft, withFinding, withStates } from "./findings.js";
import { complain, submitTyped } from "./findings-panel.js";
import { percent } from "./words.js";

/** @import { Variable } from "./model.js" */
/** @import { Session } from "./session.js" */

/** @param {Session} session */
export function followStatesPanel(session) {
  const box = part("#value", HTMLInputElement);
  box.oninput = () => complain(box, undefined);
  part("#valuing", HTMLFormElement).onsubmit = (event) => {
    event.preventDefault();
    const variable = selectedVariable(session);
    if (!variable || !box.value.trim()) return;
    if (variable.states.length > 0) {
      submitTyped(session, box, [keyOf("likelihood", variable.name), box.value.trim()]);
    } else {
      const kind = event.submitter?.id === "force" ? "do" : "is";
      submitTyped(session, box, [keyOf(kind, variable.name), box.value.trim()]);
    }
  };
  part("#explain", HTMLElement).onclick = () =>
    session.address.aim(selectedVariable(session)?.name);
}

/** Forgets what was typed for another variable. */
export function clearValue() {
  const box = part("#value", HTMLInputElement);
  box.value = "";
  complain(box, undefined);
}

/** @param {Session} session */
function selectedVariable({ model, viewer }) {
  return viewer.selected ? model.variables.at(viewer.selected.index) : undefined;
}

/** @param {Session} session */
export function renderStates(session) {
  const card = session.viewer.selected;
  const variable = selectedVariable(session);
  part("#finding-controls", HTMLElement).hidden = !variable;
  if (!card || !variable) return;
  const { states } = variable;
  const isDiscrete = states.length > 0;
  part("#value-name", HTMLElement).textContent = isDiscrete ? "Likelihood" : "Value";
  part("#value", HTMLInputElement).placeholder = isDiscrete
    ? `${states.length} weights: a, b, …`
    : "";
  part("#force", HTMLElement).hidden = isDiscrete || !session.model.canIntervene;
  part("#states", HTMLElement).hidden = !isDiscrete;
  const { probabilities } = session.cards.read(card);
  const rows = states.map((state, index) =>
    stateRow(session, variable, state, probabilities[index]),
  );
  refill(part("#states tbody", HTMLElement), rows);
}

/**
 * @param {Session} session
 * @param {Variable} variable
 * @param {string} state
 * @param {number} probability
 */
function stateRow({ model, address, bars }, variable, state, probability) {
  const { findings } = address;
  const left = statesLeft(model, findings, variable);
  const possible = element("input", {
    type: "checkbox",
    checked: left.includes(state),
    disabled: left.length === 1 && left[0] === state,
    onchange: () => address.change(withStates(model, findings, variable, toggled(left, state))),
  });
  /**
   * @param {"is" | "do"} kind
   * @param {string} verb
   */
  const button = (kind, verb) => {
    const key = keyOf(kind, variable.name);
    const isSet = findings.some((finding) => finding[0] === key && finding[1] === state);
    const onclick = () =>
      address.change(
        isSet
          ? reopened(model, findings, variable.name)
          : withFinding(model, findings, [key, state]),
      );
    return element(
      "button",
      { onclick, ariaPressed: String(isSet), ariaLabel: `${verb} ${state}` },
      verb,
    );
  };
  const buttons = model.canIntervene
    ? [button("is", "Observe"), " ", button("do", "Force")]
    : [button("is", "Observe")];
  return element(
    "tr",
    {},
    element("th", { scope: "row" }, element("label", {}, possible, state)),
    element("td", {}, bars === "ready" ? percent(probability) : "…"),
    element("td", {}, ...buttons),
  );
}
