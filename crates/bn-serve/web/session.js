// Keeps the page in step with its address and with the server's model.

import { part } from "../../bn-draw/web/dom.js";
import { Viewer } from "../../bn-draw/web/viewer.js";
import { Address } from "./address.js";
import { Cards } from "./cards.js";
import { explainNothing, renderNext, renderWhy } from "./explanation.js";
import { spoken, withFinding } from "./findings.js";
import { renderFindings } from "./findings-panel.js";
import { readModel } from "./model.js";
import { clearDropped, showDropped, showFileFault } from "./notices.js";
import { ask, latestPage, Outdated, Unanswered, Unreachable } from "./server.js";
import { clearValue, renderStates } from "./states-panel.js";
import { loadTables } from "./table-panel.js";
import { listTargets, renderTarget } from "./target-panel.js";

/** @import { Card } from "../../bn-draw/web/scene.js" */
/** @import { Finding } from "./model.js" */

const NO_SERVER = "the server does not answer";

export class Session {
  viewer = new Viewer();
  model = readModel(document);
  address = new Address(this.model.standing, () => {
    clearDropped();
    this.update();
  });
  cards = new Cards(this);
  /** @type {"pending" | "ready" | "failed"} Whether the cards' numbers are those of the findings. */
  bars = "pending";
  /** @type {string | undefined} Why they failed. */
  fault;
  /** @type {number[]} The variables whose findings cannot hold together. */
  culprits = [];
  #asking = new AbortController();
  /** @type {Promise<void> | undefined} */
  #reloading;

  constructor() {
    this.viewer.onSelect = (card) => {
      if (card) this.cards.makeCurrent(card);
      clearValue();
      renderStates(this);
      loadTables(this);
    };
    this.#adoptModel();
  }

  get target() {
    const index = this.model.indices.get(this.address.target ?? "");
    return index === undefined ? undefined : this.viewer.scene.cards[index];
  }

  /** Answers for the present address, and abandons any earlier question. */
  async update() {
    if (this.address.target !== undefined && !this.target) {
      showDropped(`The target ${this.address.target}`, "the model has no such variable");
      this.address.amend({ target: undefined });
    }
    this.#asking.abort();
    this.#asking = new AbortController();
    const { signal } = this.#asking;
    this.#setBusy(true);
    this.#render("pending");
    try {
      await this.#answer(signal);
    } catch (fault) {
      if (!signal.aborted) await this.#recover(fault);
    }
    if (!signal.aborted) this.#setBusy(false);
  }

  /**
   * Adds a finding if it is sound, and otherwise says why not.
   * @param {Finding} finding
   * @returns {Promise<string | undefined>}
   */
  async offer(finding) {
    try {
      const findings = withFinding(this.model, this.address.findings, finding);
      const fault = (await ask(this.model.version, "check", { findings })).at(-1);
      if (fault) return fault;
      this.address.change(withFinding(this.model, this.address.findings, finding));
      return undefined;
    } catch (fault) {
      if (fault instanceof Outdated) return "the model has just changed, so try again";
      return fault instanceof Unanswered ? fault.message : NO_SERVER;
    }
  }

  /** @param {Card} card That of a continuous variable. */
  askForValue(card) {
    this.viewer.reveal(card);
    part("#value", HTMLElement).focus();
  }

  /** Learns whether the model's file has changed, and whether a lost server is back. */
  async poll() {
    try {
      showFileFault((await ask(this.model.version, "version")).fault);
      if (this.fault === NO_SERVER) this.update();
    } catch (fault) {
      if (fault instanceof Outdated) await this.#reload();
    }
  }

  /** @param {AbortSignal} signal */
  async #answer(signal) {
    const { findings } = this.address;
    const { version } = this.model;
    try {
      const { cards, key } = await ask(version, "beliefs", { findings, signal });
      this.cards.receive(cards);
      part("#key ul", HTMLElement).innerHTML = key;
    } catch (fault) {
      const mayBeUnsound = fault instanceof Unanswered && fault.culprits.length === 0;
      if (mayBeUnsound && (await this.#dropUnsound(signal))) return;
      throw fault;
    }
    this.#render("ready");

    const { target } = this;
    if (!target) return;
    const question = { node: target.index, findings, signal };
    // Either half may fail alone, as when only one of them fits in memory.
    /** @param {"why" | "next"} half */
    const excuse = (half) => (/** @type {unknown} */ fault) => {
      if (!(fault instanceof Unanswered)) throw fault;
      explainNothing(half, fault.message);
    };
    await ask(version, "why", question).then((why) => renderWhy(this, target, why), excuse("why"));
    await ask(version, "next", question).then((next) => renderNext(this, next), excuse("next"));
  }

  /**
   * Drops the findings that do not apply to this model, and says whether there were any.
   * @param {AbortSignal} signal
   */
  async #dropUnsound(signal) {
    const { findings } = this.address;
    const faults = await ask(this.model.version, "check", { findings, signal });
    if (!faults.some(Boolean)) return false;
    for (const [index, fault] of faults.entries()) {
      if (fault) showDropped(spoken(this.model, findings[index]), fault);
    }
    this.address.amend({ findings: findings.filter((_, index) => !faults[index]) });
    this.update();
    return true;
  }

  /** @param {unknown} fault */
  async #recover(fault) {
    if (fault instanceof Outdated) await this.#reload();
    else if (fault instanceof Unanswered) this.#render("failed", fault.message, fault.culprits);
    else if (fault instanceof Unreachable) this.#render("failed", NO_SERVER);
    else throw fault;
  }

  /** Swaps in the server's present model. Findings go by name, so those that still apply stay. */
  #reload() {
    this.#reloading ??= latestPage()
      .then((page) => this.#showPage(page))
      .catch(() => this.#render("failed", NO_SERVER))
      .finally(() => {
        this.#reloading = undefined;
      });
    return this.#reloading;
  }

  /** @param {Document} page */
  #showPage(page) {
    this.model = readModel(page);
    this.address.standing = this.model.standing;
    document.title = page.title;
    part("h1", HTMLElement).textContent = page.title;
    const selected = this.viewer.replace(part("#sheet svg", SVGSVGElement, page));
    this.#adoptModel();
    this.update();
    this.viewer.select(selected);
  }

  #adoptModel() {
    this.cards.adopt();
    listTargets(this);
    this.viewer.stage.classList.add("blank");
  }

  /** @param {boolean} isBusy */
  #setBusy(isBusy) {
    part("main", HTMLElement).setAttribute("aria-busy", String(isBusy));
  }

  /**
   * @param {Session["bars"]} bars
   * @param {string} [fault]
   * @param {number[]} [culprits]
   */
  #render(bars, fault, culprits = []) {
    this.bars = bars;
    this.fault = fault;
    this.culprits = culprits;
    const { stage } = this.viewer;
    stage.classList.toggle("pending", bars === "pending");
    // The numbers of the last possible findings would mislead, so none show until there are new ones.
    if (bars !== "pending") stage.classList.toggle("blank", bars === "failed");
    part("#working", HTMLElement).hidden = bars !== "pending";
    part("#explanation", HTMLElement).hidden = !this.target || bars === "failed";
    explainNothing("why", "working...");
    explainNothing("next", "working...");
    this.cards.render();
    renderFindings(this);
    renderTarget(this);
    renderStates(this);
  }
}
