// The list of findings, the box for typing one, and why they have no answer.

import { element, part, refill } from "../../bn-draw/web/dom.js";
import { cardLink } from "../../bn-draw/web/inspector.js";
import { spoken, subjectOf, typedFinding } from "./findings.js";
import { sentence } from "./words.js";

/** @import { Finding } from "./model.js" */
/** @import { Session } from "./session.js" */

/** @param {Session} session */
export function followFindingsPanel(session) {
  const box = part("#typed", HTMLInputElement);
  part("#typing", HTMLFormElement).onsubmit = (event) => {
    event.preventDefault();
    if (box.value.trim()) submitTyped(session, box, typedFinding(session.model, box.value));
  };
  box.oninput = () => complain(box, undefined);
  part("#clear", HTMLElement).onclick = () => session.address.change([]);
  part("#undo", HTMLElement).onclick = () => session.address.undo();
  addEventListener("keydown", (event) => {
    const isUndo =
      event.key.toLowerCase() === "z" && (event.ctrlKey || event.metaKey) && !event.shiftKey;
    const { target } = event;
    const isEditing =
      target instanceof HTMLInputElement && target.type !== "checkbox" && target.value !== "";
    if (!isUndo || isEditing) return;
    // The browser would also undo the latest typing, wherever that was, and move the focus there.
    event.preventDefault();
    session.address.undo();
  });
}

/**
 * Sets a finding that was typed in `box`. If it is unsound, the text and the other findings stay.
 * @param {Session} session
 * @param {HTMLInputElement} box
 * @param {Finding | undefined} finding
 */
export async function submitTyped(session, box, finding) {
  const typed = box.value;
  const fault = finding ? await session.offer(finding) : "write a finding as `Variable=state`";
  complain(box, fault);
  if (!fault && box.value === typed) box.value = "";
}

/**
 * Shows what is wrong with a box's text, in the element that describes it.
 * @param {HTMLInputElement} box
 * @param {string | undefined} fault
 */
export function complain(box, fault) {
  box.setAttribute("aria-invalid", String(Boolean(fault)));
  const message = part(`#${box.getAttribute("aria-describedby")}`, HTMLElement);
  message.replaceChildren(...(fault ? sentence(fault) : []));
}

/** @param {Session} session */
export function renderFindings(session) {
  const { address, model, culprits, fault } = session;
  const rows = (/** @type {Finding[]} */ findings) =>
    findings.map((finding) => findingRow(session, finding));
  refill(part("#findings", HTMLElement), rows(address.findings));
  part("#hint", HTMLElement).hidden = address.findings.length > 0;
  part("#undo", HTMLButtonElement).disabled = !address.canUndo;
  part("#clear", HTMLButtonElement).disabled = address.findings.length === 0;

  const guilty = address.findings.filter(([key]) =>
    culprits.includes(model.indices.get(subjectOf(model, key).name) ?? -1),
  );
  let words = fault ? ["No answer: ", ...sentence(fault)] : [];
  if (guilty.length === 1) words = ["This finding is impossible:"];
  if (guilty.length > 1) words = ["These findings cannot hold together:"];
  part("#fault p", HTMLElement).replaceChildren(...words);
  refill(part("#fault ul", HTMLElement), rows(guilty));
  part("#fault", HTMLElement).hidden = !fault;
}

/**
 * @param {Session} session
 * @param {Finding} finding
 */
function findingRow({ address, model, viewer }, finding) {
  const text = spoken(model, finding);
  const card = viewer.scene.named(subjectOf(model, finding[0]).name);
  const onclick = () => address.change(address.findings.filter((other) => other !== finding));
  const withdraw = element(
    "button",
    { onclick, title: "Withdraw", ariaLabel: `Withdraw ${text}` },
    "×",
  );
  return element(
    "li",
    {},
    card ? cardLink(viewer, card, text) : element("span", {}, text),
    withdraw,
  );
}
