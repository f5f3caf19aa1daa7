// Dragging, pinching and the wheel.

/** @import { Camera } from "./camera.js" */

/** A press that strays by fewer pixels than this is a click. A finger is less steady. */
const CLICK_SLACK = { mouse: 4, finger: 10 };
/** The logarithm of the zoom for each unit of a wheel's turn. */
const WHEEL_RATE = { pixel: 0.002, line: 0.05, trackpadPinch: 0.01 };

/**
 * @param {HTMLElement} stage
 * @param {Camera} camera
 */
export function followGestures(stage, camera) {
  /** @type {Map<number, PointerEvent>} The latest event of each pointer that is down. */
  const pointers = new Map();
  let isDragging = false;

  stage.addEventListener("pointerdown", (event) => {
    if (event.isPrimary) pointers.clear();
    if (event.button !== 0) return;
    pointers.set(event.pointerId, event);
    isDragging = pointers.size > 1;
  });

  stage.addEventListener("pointermove", (event) => {
    const last = pointers.get(event.pointerId);
    if (!last) return;
    const slack = event.pointerType === "mouse" ? CLICK_SLACK.mouse : CLICK_SLACK.finger;
    if (!isDragging && distance(last, event) < slack) return;
    isDragging = true;
    // Capturing sends the click that ends a drag to the stage, and not to a state.
    stage.setPointerCapture(event.pointerId);
    const other = [...pointers.values()].find(({ pointerId }) => pointerId !== event.pointerId);
    pointers.set(event.pointerId, event);
    if (!other) {
      camera.pan(last.x - event.x, last.y - event.y);
      return;
    }
    // The picture keeps to the point between the fingers, which moves half as far as one of them.
    camera.pan((last.x - event.x) / 2, (last.y - event.y) / 2);
    const spread = Math.max(distance(event, other), 1) / Math.max(distance(last, other), 1);
    camera.zoom(spread, (event.x + other.x) / 2, (event.y + other.y) / 2);
  });

  addEventListener("pointerup", (event) => pointers.delete(event.pointerId));
  addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));

  stage.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      camera.zoom(Math.exp(-event.deltaY * wheelRate(event)), event.x, event.y);
    },
    { passive: false },
  );
}

/** @param {WheelEvent} event */
function wheelRate(event) {
  /** A mouse's notch is larger than this, and a step of a pinch smaller. */
  const NOTCH = 40;
  if (event.deltaMode !== WheelEvent.DOM_DELTA_PIXEL) return WHEEL_RATE.line;
  // Browsers report a pinch on a trackpad as the wheel with Ctrl held.
  const isPinch = event.ctrlKey && Math.abs(event.deltaY) < NOTCH;
  return isPinch ? WHEEL_RATE.trackpadPinch : WHEEL_RATE.pixel;
}

/**
 * @param {PointerEvent} a
 * @param {PointerEvent} b
 */
function distance(a, b) {
  return Math.hypot(a.x - b.x, a.y - b.y);
}
