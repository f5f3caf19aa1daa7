// Draws only the cards that can be seen and read, so that a frame's cost does not grow with the model.

import { groups, overlaps } from "./scene.js";

/** @import { Camera } from "./camera.js" */
/** @import { Card, Scene } from "./scene.js" */

const SVG = "http://www.w3.org/2000/svg";
/** A picture of at most this many cards is drawn whole. */
const FEW_CARDS = 100;
/** Below this scale no text can be made out, and a card is only its outline. */
const LEGIBLE_SCALE = 0.35;
/** About as many cards as a browser lays out in a few milliseconds. */
const CARDS_PER_FRAME = { panning: 2, resting: 5 };
/** Cards are kept ready this far beyond the view, which is about the width of one. */
const SPARE_MARGIN = 200;

export class Detail {
  /** @type {Set<Card>} */
  shown = new Set();
  /** @type {(card: Card) => void} Called before a card comes into view. */
  prepare = () => {};
  /** @type {Map<Card, SVGRectElement>} The outlines that have had a class, over the plain ones. */
  #marked = new Map();
  #marks = outlineGroup([]);

  /** @param {Scene} scene */
  constructor(scene) {
    this.scene = scene;
    this.isPartial = scene.cards.length > FEW_CARDS;
    scene.svg.classList.add(this.isPartial ? "partial" : "whole");
    if (this.isPartial) this.#separateLayers();
    else this.shown = new Set(scene.cards);
  }

  /**
   * Brings a few more cards into view, and says whether that was all of them.
   * @param {Camera} camera
   */
  advance(camera) {
    // Cards would come and go at every step of a zoom, so they wait for its end.
    if (!this.isPartial || camera.motion === "zooming") return true;
    const visible = this.#cardsNear(camera, 0);
    let wanted = visible;
    // What can wait is done at rest, so that a short pan changes nothing.
    if (camera.motion === "resting") {
      wanted = [...new Set([...visible, ...this.#cardsNear(camera, SPARE_MARGIN)])];
      this.#hideAllBut(new Set(wanted));
    }
    const missing = wanted.filter((card) => !this.shown.has(card));
    const count = CARDS_PER_FRAME[camera.motion];
    for (const card of missing.slice(0, count)) this.show(card);
    return missing.length <= count;
  }

  /**
   * @param {Camera} camera
   * @param {number} margin In the picture's units.
   */
  #cardsNear({ view, scale }, margin) {
    if (scale < LEGIBLE_SCALE) return [];
    const { x, y, width, height } = view;
    const around = {
      x: x - margin,
      y: y - margin,
      width: width + 2 * margin,
      height: height + 2 * margin,
    };
    return this.scene.cards.filter(({ box }) => overlaps(box, around));
  }

  /** @param {Set<Card>} kept */
  #hideAllBut(kept) {
    for (const card of this.shown) {
      if (kept.has(card) || card.element.matches(":focus-within, .selected")) continue;
      card.element.classList.remove("shown");
      this.shown.delete(card);
    }
  }

  /** @param {Card} card */
  show(card) {
    this.prepare(card);
    card.element.classList.add("shown");
    this.shown.add(card);
  }

  /**
   * Sets a class on a card, and on the outline that stands in for it.
   * @param {Card} card
   * @param {string} name
   * @param {boolean} isOn
   */
  mark(card, name, isOn) {
    card.element.classList.toggle(name, isOn);
    if (isOn && this.isPartial && !this.#marked.has(card)) {
      this.#marked.set(card, this.#marks.appendChild(outlineOf(card)));
    }
    this.#marked.get(card)?.classList.toggle(name, isOn);
  }

  /**
   * Browsers paint a whole `<svg>` again when anything in it changes. So the many things that stay
   * go in layers of their own, under and over the few cards that come and go.
   */
  #separateLayers() {
    const { svg } = this.scene;
    svg.before(layerOf(svg, [...groups(svg, ":scope > .links"), outlineGroup(this.scene.cards)]));
    svg.prepend(this.#marks);
    for (const group of groups(svg, ":scope > .through")) svg.after(layerOf(svg, [group]));
  }
}

/** @param {Card[]} cards */
function outlineGroup(cards) {
  const group = document.createElementNS(SVG, "g");
  group.classList.add("outlines");
  group.ariaHidden = "true";
  for (const card of cards) group.append(outlineOf(card));
  return group;
}

/** @param {Card} card */
function outlineOf({ box, index, label }) {
  const outline = document.createElementNS(SVG, "rect");
  for (const [name, value] of Object.entries(box)) outline.setAttribute(name, String(value));
  outline.dataset.node = String(index);
  outline.appendChild(document.createElementNS(SVG, "title")).textContent = label;
  return outline;
}

/**
 * An `<svg>` with the coordinates of another.
 * @param {SVGSVGElement} svg
 * @param {SVGGElement[]} content
 */
function layerOf(svg, content) {
  const layer = /** @type {SVGSVGElement} */ (svg.cloneNode(false));
  layer.ariaHidden = "true";
  layer.append(...content);
  return layer;
}
