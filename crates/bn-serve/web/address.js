// The address holds the whole view: the findings are its query, and the target is in its fragment.

/** @import { Finding } from "./model.js" */

/** The most changes that can be undone. */
const UNDO_DEPTH = 200;
/** In the fragment, this says that the server's standing findings are not to be added. */
const ONLY_THESE = "only";

export class Address {
  /** @type {Finding[]} */
  findings = [];
  /** @type {string | undefined} The name of a variable. */
  target;
  /**
   * The findings before each change. Undo takes them from here and never moves in the browser's
   * history, so it cannot leave the page.
   * @type {Finding[][]}
   */
  #past = [];

  /**
   * @param {Finding[]} standing
   * @param {() => void} onChange
   */
  constructor(standing, onChange) {
    this.standing = standing;
    this.onChange = onChange;
    this.#read();
    addEventListener("popstate", ({ state }) => {
      const target = this.target;
      this.#read();
      // Back and Forward change only the findings. An address that was typed has no state.
      if (state) this.target = target;
      this.#write("replaceState");
      onChange();
    });
    this.#write("replaceState");
  }

  get canUndo() {
    return this.#past.length > 0;
  }

  /** @param {Finding[]} findings */
  change(findings) {
    if (queryOf(findings) === queryOf(this.findings)) return;
    this.#past = [...this.#past, this.findings].slice(-UNDO_DEPTH);
    this.findings = findings;
    this.#write("pushState");
    this.onChange();
  }

  undo() {
    const findings = this.#past.pop();
    if (!findings) return;
    this.findings = findings;
    this.#write("pushState");
    this.onChange();
  }

  /** @param {string | undefined} target */
  aim(target) {
    this.amend({ target });
    this.onChange();
  }

  /**
   * Changes the view in a way that is no step to undo, and tells nobody.
   * @param {{findings?: Finding[], target?: string | undefined}} changes
   */
  amend(changes) {
    Object.assign(this, changes);
    this.#write("replaceState");
  }

  #read() {
    const fragment = new URLSearchParams(location.hash.slice(1));
    this.findings = [...new URLSearchParams(location.search)];
    if (!fragment.has(ONLY_THESE)) this.findings.push(...this.#standingLeftOut());
    this.target = fragment.get("target") ?? undefined;
    this.#past = history.state?.past ?? [];
  }

  #standingLeftOut() {
    return this.standing.filter(([key]) => !this.findings.some(([other]) => other === key));
  }

  /** @param {"pushState" | "replaceState"} how */
  #write(how) {
    const fragment = new URLSearchParams();
    if (this.target !== undefined) fragment.set("target", this.target);
    if (this.#standingLeftOut().length > 0) fragment.set(ONLY_THESE, "1");
    const url = new URL(location.href);
    url.search = queryOf(this.findings);
    url.hash = String(fragment);
    history[how]({ past: this.#past }, "", url);
  }
}

/** @param {Finding[]} findings */
export function queryOf(findings) {
  return String(new URLSearchParams(findings));
}
