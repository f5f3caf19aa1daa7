// Which part of the picture is in view.

/** @import { Box, Scene } from "./scene.js" */

/** A small picture is not blown up beyond this to fill the stage. */
const LARGEST_FIT = 1.4;
const LARGEST_SCALE = 4;
/** The milliseconds without movement after which a gesture has ended. */
const REST = 120;
/** The pixels of the picture that a pan always leaves on the stage. */
const KEPT_IN_VIEW = 60;

/**
 * Moving only transforms the sheet that the picture is on, which takes no layout or painting.
 */
export class Camera {
  /** The point of the picture at the stage's top left corner. */
  left = 0;
  top = 0;
  /** The pixels for each unit of the picture. */
  scale = 1;
  /** @type {"resting" | "panning" | "zooming"} */
  motion = "resting";
  #restTimer = 0;
  /** Whether the whole picture was asked for, and nothing has moved since. */
  isFitted = false;

  /**
   * @param {HTMLElement} stage
   * @param {HTMLElement} sheet
   * @param {Scene} scene
   * @param {() => void} onMove
   */
  constructor(stage, sheet, scene, onMove) {
    this.stage = stage;
    this.sheet = sheet;
    this.scene = scene;
    this.onMove = onMove;
    // Kept, since reading it in a gesture would force a layout.
    this.frame = stage.getBoundingClientRect();
  }

  measure() {
    this.frame = this.stage.getBoundingClientRect();
  }

  /** @returns {Box} */
  get view() {
    const { width, height } = this.frame;
    return { x: this.left, y: this.top, width: width / this.scale, height: height / this.scale };
  }

  /** The scale that shows everything. */
  get fittingScale() {
    const { width, height } = this.frame;
    return Math.min(width / this.scene.width, height / this.scene.height, LARGEST_FIT) || 1;
  }

  fit() {
    this.lookAt(this.scene.width / 2, this.scene.height / 2, this.fittingScale);
    this.isFitted = true;
  }

  /**
   * Puts a point of the picture in the middle.
   * @param {number} x
   * @param {number} y
   */
  lookAt(x, y, scale = this.scale) {
    this.scale = scale;
    this.left = x - this.view.width / 2;
    this.top = y - this.view.height / 2;
    this.#move();
  }

  /**
   * Puts a box in the middle, or its top in view if it is too tall.
   * @param {Box} box
   */
  centre(box, scale = this.scale) {
    const shownHeight = Math.min(box.height, (0.9 * this.frame.height) / scale);
    this.lookAt(box.x + box.width / 2, box.y + shownHeight / 2, scale);
  }

  /**
   * @param {number} right In pixels.
   * @param {number} down
   */
  pan(right, down) {
    this.left += right / this.scale;
    this.top += down / this.scale;
    if (this.motion === "resting") this.motion = "panning";
    this.#move();
  }

  /**
   * The point of the window at `x` and `y` stays where it is.
   * @param {number} factor
   */
  zoom(factor, x = this.frame.x + this.frame.width / 2, y = this.frame.y + this.frame.height / 2) {
    const scale = clamp(this.scale * factor, this.fittingScale / 2, LARGEST_SCALE);
    const shrinkage = 1 / this.scale - 1 / scale;
    this.left += (x - this.frame.x) * shrinkage;
    this.top += (y - this.frame.y) * shrinkage;
    this.scale = scale;
    this.motion = "zooming";
    this.#move();
  }

  #move() {
    this.isFitted = false;
    const { width, height } = this.view;
    const kept = KEPT_IN_VIEW / this.scale;
    this.left = clamp(this.left, kept - width, this.scene.width - kept);
    this.top = clamp(this.top, kept - height, this.scene.height - kept);
    // Whole pixels keep the text sharp.
    const x = Math.round(-this.left * this.scale);
    const y = Math.round(-this.top * this.scale);
    this.sheet.style.transform = `translate(${x}px, ${y}px) scale(${this.scale})`;
    clearTimeout(this.#restTimer);
    this.#restTimer = setTimeout(() => {
      this.motion = "resting";
      this.onMove();
    }, REST);
    this.onMove();
  }
}

/**
 * @param {number} value
 * @param {number} least
 * @param {number} most
 */
export function clamp(value, least, most) {
  return Math.min(Math.max(value, least), most);
}
