// The whole picture in small, with the part that is in view. A click or a drag goes there.

import { part } from "./dom.js";

/** @import { Camera } from "./camera.js" */
/** @import { Scene } from "./scene.js" */

/** The most room that it takes, in pixels and as a share of the stage. */
const MAP_ROOM = { width: 220, height: 140, share: 0.3 };
/** It is not needed until the picture is this many times too large for the stage. */
const MAP_ZOOM = 1.3;

export class Minimap {
  #map = part("#minimap", HTMLElement);
  #canvas = part("canvas", HTMLCanvasElement, this.#map);
  #window = part("div", HTMLElement, this.#map);
  #scale = 1;

  /** @param {Camera} camera */
  constructor(camera) {
    this.camera = camera;
    /** @param {PointerEvent} event */
    const go = (event) => {
      if (event.buttons !== 1) return;
      this.#canvas.setPointerCapture(event.pointerId);
      camera.lookAt(event.offsetX / this.#scale, event.offsetY / this.#scale);
    };
    this.#canvas.addEventListener("pointerdown", go);
    this.#canvas.addEventListener("pointermove", go);
  }

  /** @param {Scene} scene */
  draw(scene) {
    const widest = Math.min(MAP_ROOM.width, MAP_ROOM.share * this.camera.frame.width);
    const tallest = Math.min(MAP_ROOM.height, MAP_ROOM.share * this.camera.frame.height);
    this.#scale = Math.min(widest / scene.width, tallest / scene.height);
    const dots = this.#scale * devicePixelRatio;
    this.#canvas.width = Math.ceil(scene.width * dots);
    this.#canvas.height = Math.ceil(scene.height * dots);
    this.#canvas.style.width = `${scene.width * this.#scale}px`;
    const context = this.#canvas.getContext("2d");
    if (!context) return;
    context.fillStyle = "#8896a6";
    for (const { box } of scene.cards) {
      const width = Math.max(box.width * dots, 1);
      const height = Math.max(box.height * dots, 1);
      context.fillRect(box.x * dots, box.y * dots, width, height);
    }
  }

  follow() {
    this.#map.hidden = this.camera.scale < MAP_ZOOM * this.camera.fittingScale;
    const { x, y, width, height } = this.camera.view;
    const style = this.#window.style;
    style.translate = `${x * this.#scale}px ${y * this.#scale}px`;
    style.width = `${width * this.#scale}px`;
    style.height = `${height * this.#scale}px`;
  }
}
