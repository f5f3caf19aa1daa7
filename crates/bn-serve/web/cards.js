// The picture's cards as controls, and the numbers on them.

import { groups } from "../../bn-draw/web/scene.js";
import {
  findingsOn,
  keyOf,
  reopened,
  statesLeft,
  subjectOf,
  withFinding,
  withStates,
} from "./findings.js";

/** @import { Card } from "../../bn-draw/web/scene.js" */
/** @import { Variable } from "./model.js" */
/** @import { Session } from "./session.js" */

export class Cards {
  /** @type {string[]} The markup of each card in the latest answer. */
  #latest = [];
  /** @type {string[]} The markup that each card has. One that is out of view falls behind. */
  #drawn = [];
  /** @type {Set<Card>} Those whose colour is ahead of their markup. */
  #recoloured = new Set();
  /** The index of the only card that Tab stops in, so that the panel is never far. */
  #current = 0;

  /** @param {Session} session */
  constructor(session) {
    this.session = session;
    const { stage } = session.viewer;
    stage.addEventListener("click", (event) => this.#press(event));
    stage.addEventListener("keydown", (event) => {
      if (event.key === "Enter" || event.key === " ") this.#press(event);
    });
  }

  /** Takes over a new picture, which has no numbers yet. */
  adopt() {
    this.#latest = [];
    this.#drawn = [];
    this.#recoloured.clear();
    this.#current = 0;
    this.session.viewer.detail.prepare = (card) => this.#draw(card);
  }

  /** @param {string[]} markups */
  receive(markups) {
    this.#latest = markups;
    // A card's new markup may be the one that it had, and must still undo the colour.
    for (const { index } of this.#recoloured) this.#drawn[index] = "";
    this.#recoloured.clear();
  }

  /** Shows the findings, and the latest answer. */
  render() {
    const { viewer, model, address, culprits } = this.session;
    const subjects = address.findings.map(([key]) => subjectOf(model, key));
    const found = new Set(subjects.map(({ name }) => name));
    const forced = new Set(subjects.filter(({ kind }) => kind === "do").map(({ name }) => name));
    for (const card of viewer.scene.cards) {
      viewer.detail.mark(card, "found", found.has(card.name));
      viewer.detail.mark(card, "culprit", culprits.includes(card.index));
    }
    for (const { to, element } of viewer.scene.edges)
      element.classList.toggle("cut", forced.has(to.name));
    for (const card of viewer.detail.shown) this.#draw(card);
  }

  /** @param {Card} card */
  makeCurrent(card) {
    const previous = this.session.viewer.scene.cards[this.#current];
    this.#current = card.index;
    this.#draw(previous);
    this.#draw(card);
  }

  /**
   * What a card shows in the latest answer.
   * @param {Card} card
   */
  read(card) {
    this.#draw(card);
    return {
      probabilities: groups(card.element, ".state").map((state) => Number(state.dataset.p)),
      moments: [...card.element.querySelectorAll(".moments")]
        .map((text) => text.textContent)
        .join(", "),
    };
  }

  /** @param {Card} card */
  #draw(card) {
    const variable = this.session.model.variables[card.index];
    const focused = controlsOf(card).findIndex((control) =>
      control.contains(document.activeElement),
    );
    const markup = this.#latest[card.index];
    if (markup !== this.#drawn[card.index]) {
      // The server escapes every name in it.
      card.element.innerHTML = markup;
      this.#drawn[card.index] = markup;
    }
    if (!variable) return;
    this.#colour(card, variable);
    this.#describe(card, variable);
    controlsOf(card)[focused]?.focus({ preventScroll: true });
  }

  /**
   * Gives a card the colour of its findings, which must not wait for an answer that may not come.
   * @param {Card} card
   * @param {Variable} variable
   */
  #colour(card, variable) {
    const face = card.element.firstElementChild;
    if (!face || this.session.bars === "ready") return;
    const { model, address } = this.session;
    const own = findingsOn(model, address.findings, variable.name);
    const isForced = own.some(([key]) => key === keyOf("do", variable.name));
    const isOpen = own.length === 0;
    const classes = face.classList;
    if (classes.contains("open") === isOpen && classes.contains("intervened") === isForced) return;
    classes.toggle("open", isOpen);
    classes.toggle("intervened", isForced);
    classes.toggle("observed", !isOpen && !isForced);
    classes.remove("weighted");
    this.#recoloured.add(card);
  }

  /**
   * @param {Card} card
   * @param {Variable} variable
   */
  #describe(card, variable) {
    const { model, address, bars } = this.session;
    const left = statesLeft(model, address.findings, variable);
    for (const [index, control] of controlsOf(card).entries()) {
      const state = variable.states[index];
      const figures =
        bars === "ready" ? [...control.querySelectorAll("text:not(.name, .label)")] : [];
      const words = [variable.label, state, ...figures.map((text) => text.textContent)];
      keepAttribute(control, "role", "button");
      keepAttribute(control, "aria-label", words.filter(Boolean).join(" "));
      keepAttribute(control, "tabindex", card.index === this.#current ? "0" : "-1");
      if (state === undefined) continue;
      const isChosen = left.length < variable.states.length && left.includes(state);
      keepAttribute(control, "aria-pressed", String(isChosen));
    }
  }

  /** @param {MouseEvent | KeyboardEvent} event */
  #press(event) {
    const { viewer, model, address } = this.session;
    const card = viewer.scene.cardAt(event);
    const variable = model.variables[card?.index ?? -1];
    const control = event.target instanceof Element ? event.target.closest("[role=button]") : null;
    if (!card || !variable || !(control instanceof SVGGElement)) return;
    event.preventDefault();
    if (variable.states.length === 0) {
      this.session.askForValue(card);
      return;
    }
    const state = variable.states[controlsOf(card).indexOf(control)];
    this.makeCurrent(card);
    const { findings } = address;
    const left = statesLeft(model, findings, variable);
    const chosen = left.length < variable.states.length ? left : [];
    if (event.altKey) {
      address.change(withStates(model, findings, variable, toggled(left, state)));
    } else if (event.shiftKey) {
      address.change(withStates(model, findings, variable, toggled(chosen, state)));
    } else if (chosen.length === 1 && chosen[0] === state) {
      address.change(reopened(model, findings, variable.name));
    } else {
      // A forced variable stays forced.
      const isForced = findings.some(([key]) => key === keyOf("do", variable.name));
      address.change(
        withFinding(model, findings, [keyOf(isForced ? "do" : "is", variable.name), state]),
      );
    }
  }
}

/**
 * Sets an attribute only if it differs, since setting any restyles the element.
 * @param {Element} element
 * @param {string} name
 * @param {string} value
 */
function keepAttribute(element, name, value) {
  if (element.getAttribute(name) !== value) element.setAttribute(name, value);
}

/**
 * A card's states or, for a continuous variable, its whole face.
 * @param {Card} card
 */
function controlsOf(card) {
  const states = groups(card.element, ".state");
  return states.length > 0 ? states : groups(card.element, ":scope > g");
}

/**
 * @param {string[]} states
 * @param {string} state
 */
export function toggled(states, state) {
  return states.includes(state) ? states.filter((other) => other !== state) : [...states, state];
}
