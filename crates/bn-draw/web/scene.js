// The graph, as the picture's `data-` attributes describe it.

/**
 * @typedef {{x: number, y: number, width: number, height: number}} Box
 *
 * @typedef {object} Card A node of the picture.
 * @property {number} index
 * @property {string} name
 * @property {string} label The author's text, or else the name.
 * @property {Box} box
 * @property {SVGGElement} element
 * @property {Edge[]} edges
 *
 * @typedef {{from: Card, to: Card, isArrow: boolean, element: SVGGElement}} Edge
 */

export class Scene {
  /** @param {SVGSVGElement} svg */
  constructor(svg) {
    this.svg = svg;
    this.width = svg.viewBox.baseVal.width;
    this.height = svg.viewBox.baseVal.height;
    svg.style.width = `${this.width}px`;
    svg.style.height = `${this.height}px`;
    /** @type {Card[]} */
    this.cards = groups(svg, ".node").map(readCard);
    /** @type {Edge[]} */
    this.edges = [];
    for (const element of groups(svg, "[data-ends]")) {
      const [tail, joint, head] = (element.dataset.ends ?? "").split(" ");
      const from = this.cards[Number(tail)];
      const to = this.cards[Number(head)];
      const edge = { from, to, isArrow: joint === "to", element };
      this.edges.push(edge);
      from.edges.push(edge);
      if (to !== from) to.edges.push(edge);
    }
  }

  /** @param {string | undefined} name */
  named(name) {
    return this.cards.find((card) => card.name === name);
  }

  /**
   * The card that an event happened on.
   * @param {Event} event
   */
  cardAt({ target }) {
    const owner = target instanceof Element ? target.closest("[data-node]") : null;
    return owner ? this.cards[Number(owner.getAttribute("data-node"))] : undefined;
  }
}

/**
 * @param {Element} root
 * @param {string} selector
 */
export function groups(root, selector) {
  return [...root.querySelectorAll(selector)].filter((found) => found instanceof SVGGElement);
}

/**
 * @param {SVGGElement} element
 * @param {number} index
 * @returns {Card}
 */
function readCard(element, index) {
  const { name = "", label = "", frame = "" } = element.dataset;
  const [x, y, width, height] = frame.split(" ").map(Number);
  return { index, name, label, box: { x, y, width, height }, element, edges: [] };
}

/**
 * The cards that share an edge with this one.
 * @param {Card} card
 */
export function relatives(card) {
  /** @type {Record<"parents" | "children" | "neighbours", Set<Card>>} */
  const found = { parents: new Set(), children: new Set(), neighbours: new Set() };
  for (const { from, to, isArrow } of card.edges) {
    if (!isArrow) found.neighbours.add(from === card ? to : from);
    else if (to === card) found.parents.add(from);
    else found.children.add(to);
  }
  return found;
}

/**
 * The card that has the most whole edges in a window of this size around it.
 * @param {Scene} scene It has at least one card.
 * @param {number} width
 * @param {number} height
 */
export function busiest({ cards, edges }, width, height) {
  /** Trying no more cards than this keeps the time linear. */
  const TRIED = 200;
  let best = { card: cards[0], count: 0 };
  for (let index = 0; index < cards.length; index += Math.ceil(cards.length / TRIED)) {
    const { box } = cards[index];
    const x = box.x + (box.width - width) / 2;
    const y = box.y + (box.height - height) / 2;
    const around = { x, y, width, height };
    const seen = edges.filter(
      ({ from, to }) => contains(around, from.box) && contains(around, to.box),
    );
    if (seen.length > best.count) best = { card: cards[index], count: seen.length };
  }
  return best.card;
}

/**
 * @param {Box} a
 * @param {Box} b
 */
export function overlaps(a, b) {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

/**
 * @param {Box} outer
 * @param {Box} inner
 */
export function contains(outer, inner) {
  const holdsAcross = outer.x <= inner.x && inner.x + inner.width <= outer.x + outer.width;
  return holdsAcross && outer.y <= inner.y && inner.y + inner.height <= outer.y + outer.height;
}
