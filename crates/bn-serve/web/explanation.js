// Why the target stands where it does, and what to observe next.

import { element, part, refill } from "../../bn-draw/web/dom.js";
import { cardLink } from "../../bn-draw/web/inspector.js";
import { findingsOn, spoken } from "./findings.js";
import { gauge, percent, rounded, sentence } from "./words.js";

/** @import { Card } from "../../bn-draw/web/scene.js" */
/** @import { Moments, Next, Posterior, Why } from "./server.js" */
/** @import { Session } from "./session.js" */

/** The most variables that are suggested, or named as left out. */
const SUGGESTIONS = 15;

/** @type {WeakMap<Card, string>} The state of each target that the user has chosen to follow. */
const followed = new WeakMap();

/**
 * Puts a message in place of one half of the explanation.
 * @param {"why" | "next"} half
 * @param {string} message
 */
export function explainNothing(half, message) {
  const words = sentence(message.charAt(0).toUpperCase() + message.slice(1));
  refill(part(`#${half}`, HTMLElement), [element("p", {}, ...words)]);
}

/**
 * @param {Session} session
 * @param {Card} target
 * @param {Why} why
 */
export function renderWhy(session, target, why) {
  const { model, address, viewer } = session;
  const { states } = model.variables[target.index];
  // A finding without which there is no answer has no shift, and comes first.
  const ranked = Object.entries(why.shift).sort(
    (a, b) => (b[1] ?? Number.MAX_VALUE) - (a[1] ?? Number.MAX_VALUE),
  );
  if (ranked.length === 0) {
    explainNothing("why", "there are no findings to weigh");
    return;
  }
  const state =
    followed.get(target) ?? mostRaised(states, why.posterior, why.without[ranked[0][0]]);
  const now = measured(why.posterior, state);
  const rows = [];
  for (const [name] of ranked) {
    const card = viewer.scene.named(name);
    if (!card) continue;
    const text = findingsOn(model, address.findings, name).map((finding) => spoken(model, finding));
    const heading = element("th", { scope: "row" }, cardLink(viewer, card, text.join(", ")));
    if (why.conflicting.includes(name))
      heading.append(" ", element("span", { className: "conflict" }, "conflicts"));
    const without = why.without[name];
    const before = without ? measured(without, state) : undefined;
    const cells = [
      before?.text ?? "no answer",
      now.text,
      before ? movement(before.value, now.value, state) : "",
    ];
    rows.push(element("tr", {}, heading, ...cells.map((cell) => element("td", {}, cell))));
  }
  const change = state === undefined ? "Change" : "Points";
  const headings = ["Finding", "Without", "With", change].map((text) =>
    element("th", { scope: "col" }, text),
  );
  const table = element(
    "table",
    {},
    element("thead", {}, element("tr", {}, ...headings)),
    element("tbody", {}, ...rows),
  );

  const caption = element("p", {}, `The mean ± deviation of ${target.label}`);
  if (state !== undefined) {
    const choice = element(
      "select",
      {},
      ...states.map((each) => new Option(each, each, false, each === state)),
    );
    choice.onchange = () => {
      followed.set(target, choice.value);
      renderWhy(session, target, why);
    };
    caption.replaceChildren(
      element("label", {}, `The probability that ${target.label} is `, choice),
    );
  }
  refill(part("#why", HTMLElement), [caption, table]);
}

/**
 * The state that a finding does most for. A continuous variable has none.
 * @param {string[]} states
 * @param {Posterior} now
 * @param {Posterior | null} without
 */
function mostRaised(states, now, without) {
  const gain = (/** @type {string} */ state) =>
    measured(now, state).value - measured(without ?? now, state).value;
  return states.toSorted((a, b) => gain(b) - gain(a)).at(0);
}

/**
 * A state's probability or, with no state, the mean. A vector has no single value.
 * @param {Posterior} posterior
 * @param {string | undefined} state
 */
function measured(posterior, state) {
  if (state !== undefined) {
    const probability = /** @type {Record<string, number>} */ (posterior)[state];
    return { value: probability, text: percent(probability) };
  }
  const { mean, variance } = /** @type {Moments} */ (posterior);
  const variances = [variance].flat();
  const texts = [mean]
    .flat()
    .map((each, at) => `${rounded(each)} ±\u00a0${rounded(Math.sqrt(variances[at]))}`);
  return { value: typeof mean === "number" ? mean : Number.NaN, text: texts.join(", ") };
}

/**
 * @param {number} before
 * @param {number} after
 * @param {string | undefined} state With one, the change is in percentage points.
 */
function movement(before, after, state) {
  /** A relative change that is only rounding. */
  const ROUNDING = 1e-10;
  const size = Math.abs(after - before);
  if (Number.isNaN(size)) return "";
  if (size <= ROUNDING * Math.max(Math.abs(before), Math.abs(after))) return "none";
  const amount = state === undefined ? rounded(size) : percent(size).replace("%", "");
  return after > before ? `▲\u00a0+${amount}` : `▼\u00a0−${amount}`;
}

/**
 * @param {Session} session
 * @param {Next} next
 */
export function renderNext({ viewer }, next) {
  const gains = Object.entries(next.value ?? next.information ?? {});
  const ranked = gains
    .map(([name, gain]) => ({ name, gain: gain ?? Infinity }))
    .sort((a, b) => b.gain - a.gain);
  /** Keeps gains that round to nothing from filling their bars. */
  const LEAST_SCALE = 1e-4;
  const largest = Math.max(ranked.find(({ gain }) => gain < Infinity)?.gain ?? 0, LEAST_SCALE);
  const rows = [];
  for (const { name, gain } of ranked.slice(0, SUGGESTIONS)) {
    const card = viewer.scene.named(name);
    const number = element(
      "span",
      { className: "number" },
      gain < Infinity ? gain.toFixed(4) : "∞",
    );
    if (card)
      rows.push(
        element("li", {}, cardLink(viewer, card), gauge(Math.min(gain / largest, 1)), number),
      );
  }
  const unit = next.value
    ? "Gain in expected utility, if seen before this decision."
    : "Bits of information about the target.";
  const parts = [
    element("p", {}, rows.length > 0 ? unit : "Nothing is left to rank."),
    element("ul", {}, ...rows),
  ];
  if (next.left_out.length > 0) {
    const labels = next.left_out
      .slice(0, SUGGESTIONS)
      .map((name) => viewer.scene.named(name)?.label);
    const more =
      next.left_out.length > SUGGESTIONS ? ` and ${next.left_out.length - SUGGESTIONS} more` : "";
    const cause = next.value
      ? "a policy cannot read a Gaussian variable, and must fit in memory"
      : "it would take an integral over a mixture of vectors, or over too many components";
    parts.push(element("p", {}, `No figure for ${labels.join(", ")}${more}: ${cause}.`));
  }
  if (next.proved_best === false)
    parts.push(element("p", {}, "Some of the strategies compared are only locally best."));
  refill(part("#next", HTMLElement), parts);
}
