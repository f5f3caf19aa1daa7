"use strict";

const stage = document.querySelector("main");
const svg = stage.querySelector("svg");
const nodes = [...svg.querySelectorAll(".node")];
const whole = { width: svg.viewBox.baseVal.width, height: svg.viewBox.baseVal.height };

// The point of the picture that is in the middle, and the pixels for each of its units.
const view = { x: 0, y: 0, scale: 1 };

function show() {
  const [width, height] = [stage.clientWidth / view.scale, stage.clientHeight / view.scale];
  svg.setAttribute("viewBox", [view.x - width / 2, view.y - height / 2, width, height].join(" "));
}

function fit() {
  const scale = Math.min(stage.clientWidth / whole.width, stage.clientHeight / whole.height, 1.5);
  Object.assign(view, { x: whole.width / 2, y: whole.height / 2, scale: scale || 1 });
  show();
}

function pan(right, down) {
  view.x += right / view.scale;
  view.y += down / view.scale;
  show();
}

// The point that is `right` and `down` of the middle stays where it is.
function zoom(factor, right = 0, down = 0) {
  pan(right, down);
  view.scale = Math.min(Math.max(view.scale * factor, 1e-3), 8);
  pan(-right, -down);
}

function offset(x, y) {
  const frame = stage.getBoundingClientRect();
  return [x - frame.x - frame.width / 2, y - frame.y - frame.height / 2];
}

function centre(element) {
  const box = element.getBoundingClientRect();
  pan(...offset(box.x + box.width / 2, box.y + box.height / 2));
}

function reveal(node) {
  nodes.forEach((each) => each.classList.toggle("found", each === node));
  centre(node);
  zoom(Math.max(1, 1 / view.scale));
}

stage.addEventListener("wheel", (event) => {
  event.preventDefault();
  zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)), ...offset(event.x, event.y));
});

let grip = null;
stage.addEventListener("pointerdown", (event) => (grip = event));
stage.addEventListener("pointermove", (event) => {
  if (!grip || !event.buttons || event.pointerId !== grip.pointerId) return;
  const [right, down] = [grip.x - event.x, grip.y - event.y];
  if (!stage.hasPointerCapture(event.pointerId) && Math.hypot(right, down) < 4) return;
  // Capturing sends the click that ends a drag to the stage, and not to a state.
  stage.setPointerCapture(event.pointerId);
  pan(right, down);
  grip = event;
});
addEventListener("pointerup", () => (grip = null));

stage.addEventListener("focusin", ({ target }) => {
  const [box, frame] = [target.getBoundingClientRect(), stage.getBoundingClientRect()];
  const isOut = box.left < frame.left || box.right > frame.right || box.top < frame.top || box.bottom > frame.bottom;
  if (isOut && !grip) centre(target);
});

const search = document.getElementById("search");
let match = 0;

function find(step) {
  const wanted = search.value.trim().toLowerCase();
  const title = (node) => node.querySelector("title").textContent.toLowerCase();
  const found = wanted ? nodes.filter((node) => title(node).includes(wanted)) : [];
  found.sort((a, b) => title(a).length - title(b).length);
  match = step && found.length ? (match + step + found.length) % found.length : 0;
  document.getElementById("matches").value = found.length ? `${match + 1} of ${found.length}` : wanted && "no match";
  if (found.length) reveal(found[match]);
  else nodes.forEach((node) => node.classList.remove("found"));
}

search.addEventListener("input", () => find(0));
search.addEventListener("keydown", (event) => {
  if (event.key === "ArrowDown" || event.key === "ArrowUp") find(event.key === "ArrowDown" ? 1 : -1);
  else if (event.key === "Enter") (svg.querySelector(".found [tabindex]") ?? stage).focus();
  else return;
  event.preventDefault();
});

const keys = {
  "/": () => (search.focus(), search.select()),
  "+": () => zoom(1.25),
  "=": () => zoom(1.25),
  "-": () => zoom(0.8),
  0: fit,
  ArrowLeft: () => pan(-80, 0),
  ArrowRight: () => pan(80, 0),
  ArrowUp: () => pan(0, -80),
  ArrowDown: () => pan(0, 80),
};
addEventListener("keydown", (event) => {
  if (event.target.matches("input, select") || event.ctrlKey || event.metaKey || event.altKey) return;
  if (!Object.hasOwn(keys, event.key)) return;
  event.preventDefault();
  keys[event.key]();
});

document.getElementById("zoom-in").onclick = keys["+"];
document.getElementById("zoom-out").onclick = keys["-"];
document.getElementById("fit").onclick = fit;
new ResizeObserver(show).observe(stage);
fit();
