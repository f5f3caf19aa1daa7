// The part of frame_times.py that runs in the page.

const stage = document.querySelector("#stage");
const nextFrame = () => new Promise(requestAnimationFrame);
const rest = () => new Promise((resolve) => setTimeout(resolve, 400));

/** A message that is posted during a frame arrives once the frame is painted. */
function painted() {
  const { port1, port2 } = new MessageChannel();
  port2.postMessage(null);
  return new Promise((resolve) => {
    port1.onmessage = resolve;
  });
}

/** Runs `act` at the start of a frame, as the browser does with input. */
async function workOf(act) {
  await nextFrame();
  const start = performance.now();
  act();
  await painted();
  return performance.now() - start;
}

async function repeat(count, act) {
  const work = [];
  const frame = [];
  await rest();
  for (let step = 0; step < count; step++) {
    const start = performance.now();
    work.push(await workOf(() => act(step)));
    frame.push(performance.now() - start);
  }
  return { work, frame };
}

async function drag() {
  const pointer = (type, step) => {
    const place = { clientX: 500 + 300 * Math.sin(step / 15), clientY: 400 + 200 * Math.sin(step / 25) };
    stage.dispatchEvent(new PointerEvent(type, { ...place, bubbles: true, isPrimary: true }));
  };
  // A made-up pointer cannot be captured.
  stage.setPointerCapture = () => {};
  pointer("pointerdown", 0);
  const times = await repeat(150, (step) => pointer("pointermove", step));
  pointer("pointerup", 0);
  return times;
}

/** Out by eight notches and in again, three times. */
function wheel() {
  return repeat(48, (step) => {
    const deltaY = step % 16 < 8 ? 100 : -100;
    stage.dispatchEvent(new WheelEvent("wheel", { deltaY, clientX: 500, clientY: 400, cancelable: true }));
  });
}

function type(text) {
  const search = document.querySelector("#search");
  search.value = text;
  search.dispatchEvent(new Event("input"));
}

/** The time from when an answer has arrived until it is painted. */
function answerWork() {
  const json = Response.prototype.json;
  return new Promise((resolve) => {
    Response.prototype.json = async function () {
      if (!this.url.includes("/beliefs")) return json.call(this);
      Response.prototype.json = json;
      const text = await this.text();
      const start = performance.now();
      nextFrame().then(painted).then(() => resolve(performance.now() - start));
      return JSON.parse(text);
    };
  });
}

async function measure() {
  const times = { pan: await drag(), zoom: await wheel() };
  document.querySelector("#fit").click();
  times["pan the whole"] = await drag();
  times["zoom the whole"] = await wheel();

  const all = [...document.querySelectorAll(".node:has(.state)")];
  const cards = all.filter((_, index) => index % Math.ceil(all.length / 8) === 0);
  const texts = cards.flatMap(({ dataset: { label } }) => [...label].map((_, at) => label.slice(0, at + 1)));
  times.letter = await repeat(texts.length, (step) => type(texts[step]));

  const clicks = [];
  const answers = [];
  for (const card of cards) {
    type(card.dataset.label);
    await rest();
    const likeliest = [...card.querySelectorAll(".state")].sort((a, b) => b.dataset.p - a.dataset.p)[0];
    const answered = answerWork();
    clicks.push(await workOf(() => likeliest.dispatchEvent(new MouseEvent("click", { bubbles: true }))));
    answers.push(await answered);
  }
  times["finding, at the click"] = { work: clicks, frame: [] };
  times["finding, at the answer"] = { work: answers, frame: [] };
  return times;
}
