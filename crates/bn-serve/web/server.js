// Asking the server. Every path is relative, so that a proxy may put the page under any prefix.

import { queryOf } from "./address.js";

/** @import { Finding } from "./model.js" */

/**
 * @typedef {{message: string, excerpt: [string, string, string] | null}} FileFault
 * @typedef {{mean: number | number[], variance: number | number[]}} Moments
 * @typedef {Record<string, number> | Moments} Posterior
 *
 * @typedef {object} Why
 * @property {Posterior} posterior
 * @property {Record<string, Posterior | null>} without
 * @property {Record<string, number | null>} shift
 * @property {string[]} conflicting
 *
 * @typedef {object} Next
 * @property {Record<string, number | null>} [information]
 * @property {Record<string, number | null>} [value] In its place, for a decision.
 * @property {string[]} left_out
 * @property {boolean} [proved_best]
 *
 * @typedef {object} Table
 * @property {string} heading
 * @property {string[]} keys
 * @property {string[]} columns
 * @property {{given: string[], values: string[]}[]} rows
 * @property {number} rowCount It may be more than were sent.
 *
 * @typedef {object} Answers By path.
 * @property {{fault: FileFault | null}} version
 * @property {(string | null)[]} check
 * @property {{cards: string[], key: string}} beliefs
 * @property {Why} why
 * @property {Next} next
 * @property {Table[]} table
 */

/** The server has another version of the model than the page. */
export class Outdated extends Error {}

/** Neither the server nor anything like it answered. */
export class Unreachable extends Error {}

/** The question has no answer. */
export class Unanswered extends Error {
  /**
   * @param {string} message
   * @param {number[]} culprits The variables whose findings cannot hold together.
   */
  constructor(message, culprits) {
    super(message);
    this.culprits = culprits;
  }
}

/**
 * @template {keyof Answers} Path
 * @param {string} version That of the page's model.
 * @param {Path} path
 * @param {{node?: number, findings?: Finding[], signal?: AbortSignal}} [question]
 * @returns {Promise<Answers[Path]>}
 */
export async function ask(version, path, { node, findings = [], signal } = {}) {
  const url = `${node === undefined ? path : `${path}/${node}`}?${queryOf(findings)}`;
  const response = await reach(url, signal);
  if (!response.ok && response.status !== 422) {
    throw new Unanswered(
      `the server refused: ${response.status} ${response.statusText}`.trim(),
      [],
    );
  }
  const body = await response.json().catch(() => undefined);
  signal?.throwIfAborted();
  if (!body) throw new Unreachable();
  if (body.version !== version) throw new Outdated();
  if (!response.ok) throw new Unanswered(body.error, body.culprits);
  return body.answer;
}

/** The page as the server has it now. */
export async function latestPage() {
  const response = await reach("./");
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

/**
 * @param {string} url
 * @param {AbortSignal} [signal]
 */
async function reach(url, signal) {
  /** What a proxy says when the server behind it is down. */
  const GATEWAY_FAULTS = [502, 503];
  const response = await fetch(url, { signal }).catch(() => undefined);
  signal?.throwIfAborted();
  if (!response || GATEWAY_FAULTS.includes(response.status)) throw new Unreachable();
  return response;
}
