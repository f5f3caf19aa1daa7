// The picture on its stage: what is in view, what is selected, and the keys and buttons for both.

import { Camera, clamp } from "./camera.js";
import { Detail } from "./detail.js";
import { part } from "./dom.js";
import { followGestures } from "./gestures.js";
import { inspect } from "./inspector.js";
import { Minimap } from "./minimap.js";
import { busiest, contains, Scene } from "./scene.js";
import { followSearch } from "./search.js";

/** @import { Card } from "./scene.js" */

/** A picture that fits only below this scale opens on a part of itself. */
const READABLE_SCALE = 0.55;
const OPENING_SCALE = 0.85;
const ZOOM_STEP = 1.25;
/** In pixels. */
const PAN_STEP = 80;

export class Viewer {
  stage = part("#stage", HTMLElement);
  #sheet = part("#sheet", HTMLElement);
  scene = new Scene(part("svg", SVGSVGElement, this.#sheet));
  detail = new Detail(this.scene);
  camera = new Camera(this.stage, this.#sheet, this.scene, () => this.#schedule());
  #minimap = new Minimap(this.camera);
  #isScheduled = false;
  #hasClickSelected = false;
  /** @type {Card | undefined} */
  selected;
  /** @type {(card: Card | undefined) => void} */
  onSelect = () => {};

  constructor() {
    followGestures(this.stage, this.camera);
    followSearch(this);
    this.#followControls();
    new ResizeObserver(() => this.#adaptToStage()).observe(this.stage);
    this.stage.addEventListener("click", (event) => this.#click(event), { capture: true });
    this.stage.addEventListener("focusin", (event) => this.#keepFocusInView(event));
  }

  /**
   * Shows the whole picture if it can be read so, and else the part around a card.
   * @param {Card} [card] By default, one with much to see around it.
   */
  open(card) {
    part("#key", HTMLDetailsElement).open = !matchMedia("(max-width: 700px)").matches;
    this.camera.measure();
    this.#minimap.draw(this.scene);
    if (this.scene.cards.length === 0 || this.camera.fittingScale >= READABLE_SCALE) {
      this.camera.fit();
      return;
    }
    const { frame } = this.camera;
    const anchor =
      card ?? busiest(this.scene, frame.width / OPENING_SCALE, frame.height / OPENING_SCALE);
    this.camera.centre(anchor.box, OPENING_SCALE);
    // No room goes to the emptiness beyond the picture's edge.
    const { x, y, width, height } = this.camera.view;
    this.camera.lookAt(
      within(x + width / 2, width, this.scene.width),
      within(y + height / 2, height, this.scene.height),
    );
  }

  /**
   * Shows another version of the picture, from the same place and with the same card selected.
   * @param {SVGSVGElement} svg
   */
  replace(svg) {
    const selected = this.selected?.name;
    this.selected = undefined;
    this.#sheet.replaceChildren(svg);
    this.scene = new Scene(svg);
    this.detail = new Detail(this.scene);
    this.camera.scene = this.scene;
    this.#minimap.draw(this.scene);
    if (this.camera.isFitted) this.camera.fit();
    else this.camera.pan(0, 0);
    return this.scene.named(selected);
  }

  /** @param {Card | undefined} card */
  select(card) {
    if (this.selected) this.#highlight(this.selected, false);
    this.selected = card;
    if (card) {
      this.#highlight(card, true);
      this.detail.show(card);
    }
    inspect(this, card);
    this.onSelect(card);
  }

  /**
   * Selects a card, and brings it to the middle at a readable size.
   * @param {Card} card
   */
  reveal(card) {
    this.select(card);
    if (this.#adaptToStage()) return;
    this.camera.centre(card.box, Math.max(this.camera.scale, OPENING_SCALE));
  }

  focusSelected() {
    const control = this.selected?.element.querySelector("[tabindex]");
    (control instanceof SVGElement ? control : this.stage).focus();
  }

  /**
   * @param {Card} card
   * @param {boolean} isOn
   */
  #highlight(card, isOn) {
    this.detail.mark(card, "selected", isOn);
    for (const { from, to, element } of card.edges) {
      element.classList.toggle("near", isOn);
      this.detail.mark(from === card ? to : from, "near", isOn);
    }
  }

  /** A picture that was whole stays whole while it can be read so. Returns whether it did. */
  #adaptToStage() {
    this.camera.measure();
    this.#schedule();
    const staysWhole = this.camera.isFitted && this.camera.fittingScale >= READABLE_SCALE;
    if (staysWhole) this.camera.fit();
    return staysWhole;
  }

  #schedule() {
    if (this.#isScheduled) return;
    this.#isScheduled = true;
    requestAnimationFrame(() => {
      this.#isScheduled = false;
      this.#minimap.follow();
      if (!this.detail.advance(this.camera)) this.#schedule();
    });
  }

  /** @param {MouseEvent} event */
  #click(event) {
    // Selecting moves the picture, so the second half of a double click could land on any state.
    if (event.detail > 1 && this.#hasClickSelected) {
      event.stopPropagation();
      return;
    }
    const card = this.scene.cardAt(event);
    const isOnControl = event.target instanceof Element && event.target.closest("[role=button]");
    this.#hasClickSelected = Boolean(card) && !isOnControl;
    if (!card || isOnControl) return;
    if (!this.detail.shown.has(card)) {
      this.reveal(card);
      return;
    }
    this.select(card === this.selected ? undefined : card);
    // The drawer may have opened over it.
    this.#adaptToStage();
    if (!contains(this.camera.view, card.box)) this.camera.centre(card.box);
  }

  /** @param {FocusEvent} event */
  #keepFocusInView({ target }) {
    if (!(target instanceof SVGElement) || !target.matches(":focus-visible")) return;
    const box = target.getBoundingClientRect();
    const frame = this.camera.frame;
    if (contains(frame, box)) return;
    this.camera.pan(
      box.x + box.width / 2 - frame.x - frame.width / 2,
      box.y + box.height / 2 - frame.y - frame.height / 2,
    );
  }

  /** @param {number} step */
  #walk(step) {
    const { cards } = this.scene;
    const card = cards.at(this.selected ? (this.selected.index + step) % cards.length : 0);
    if (!card) return;
    this.reveal(card);
    this.focusSelected();
  }

  #followControls() {
    const search = part("#search", HTMLInputElement);
    /** @type {Record<string, () => void>} */
    const keys = {
      "/": () => {
        search.focus();
        search.select();
      },
      "+": () => this.camera.zoom(ZOOM_STEP),
      "=": () => this.camera.zoom(ZOOM_STEP),
      "-": () => this.camera.zoom(1 / ZOOM_STEP),
      0: () => this.camera.fit(),
      "]": () => this.#walk(1),
      "[": () => this.#walk(-1),
      Escape: () => this.select(undefined),
      ArrowLeft: () => this.camera.pan(-PAN_STEP, 0),
      ArrowRight: () => this.camera.pan(PAN_STEP, 0),
      ArrowUp: () => this.camera.pan(0, -PAN_STEP),
      ArrowDown: () => this.camera.pan(0, PAN_STEP),
    };
    addEventListener("keydown", (event) => {
      const { target, key } = event;
      if (event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(keys, key)) return;
      // Fields take every key, and the panels scroll with the arrows.
      const takers = key.startsWith("Arrow") ? "input, select, aside, #inspector" : "input, select";
      if (target instanceof Element && target.closest(takers)) return;
      event.preventDefault();
      keys[key]();
    });
    part("#zoom-in", HTMLElement).onclick = keys["+"];
    part("#zoom-out", HTMLElement).onclick = keys["-"];
    part("#fit", HTMLElement).onclick = keys[0];
    part("#close", HTMLElement).onclick = keys.Escape;
  }
}

/**
 * The nearest place to `middle` for a window of `size` that stays inside `whole`, if it can.
 * @param {number} middle
 * @param {number} size
 * @param {number} whole
 */
function within(middle, size, whole) {
  return size >= whole ? whole / 2 : clamp(middle, size / 2, whole - size / 2);
}
