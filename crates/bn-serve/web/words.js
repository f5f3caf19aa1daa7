// Numbers and messages, for people.

import { element } from "../../bn-draw/web/dom.js";

/**
 * A probability with enough digits to tell it from 0 and from 1.
 * @param {number} probability
 */
export function percent(probability) {
  /** A distance from 1 that is only rounding. */
  const ROUNDING = 1e-12;
  if (probability === 0) return "0%";
  if (probability > 1 - ROUNDING) return "100%";
  if (probability < 1e-6) return `${(100 * probability).toExponential(1)}%`;
  const nearest = 100 * Math.min(probability, 1 - probability);
  const decimals = Math.max(1, 1 - Math.floor(Math.log10(nearest)));
  return `${(100 * probability).toFixed(decimals)}%`;
}

/**
 * Four significant digits, without idle zeros.
 * @param {number} number
 */
export function rounded(number) {
  return String(Number(number.toPrecision(4)));
}

/**
 * A message of the server as a sentence, with the names that it quotes set as code.
 * @param {string} message
 */
export function sentence(message) {
  const ended = /[.?]$/.test(message) ? message : `${message}.`;
  return ended
    .split(/`([^`]*)`/)
    .map((piece, at) => (at % 2 === 1 ? element("code", {}, piece) : piece));
}

/**
 * A bar that fills a share of its track.
 * @param {number} share
 */
export function gauge(share) {
  const filled = element("span", {});
  filled.style.width = `${100 * share}%`;
  return element("span", { className: "gauge" }, filled);
}
