// What the server says about the model, besides its picture.

import { part } from "../../bn-draw/web/dom.js";

/**
 * @typedef {object} Variable It has the index of its card. A utility has a card, but is no variable.
 * @property {string} name
 * @property {string} label
 * @property {string[]} states A continuous variable has none.
 *
 * @typedef {[key: string, value: string]} Finding As the address spells it.
 *
 * @typedef {object} Model
 * @property {string} version
 * @property {Variable[]} variables
 * @property {Finding[]} standing Those that hold at any address, until they are withdrawn.
 * @property {boolean} canIntervene
 * @property {Map<string, number>} indices By name.
 */

/**
 * @param {Document} page
 * @returns {Model}
 */
export function readModel(page) {
  /** @type {Omit<Model, "indices">} */
  const outline = JSON.parse(part("#outline", HTMLScriptElement, page).text);
  return {
    ...outline,
    indices: new Map(outline.variables.map(({ name }, index) => [name, index])),
  };
}
