// Finding and making elements.

/**
 * The element that a selector must find.
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {ParentNode} [root]
 * @returns {T}
 */
export function part(selector, type, root = document) {
  const found = root.querySelector(selector);
  if (!(found instanceof type)) throw new Error(`the page lacks ${selector}`);
  return found;
}

/**
 * A new element. Strings among the children become text, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return /** @type {HTMLElementTagNameMap[Tag]} */ (made);
}

/**
 * Replaces a container's content. The control that takes the place of the focused one gets its focus.
 * @param {HTMLElement} container
 * @param {(Node | string)[]} children
 */
export function refill(container, children) {
  const controls = () => [...container.querySelectorAll("button, input, select")];
  const focused = controls().findIndex((control) => control.matches(":focus"));
  container.replaceChildren(...children);
  if (focused < 0) return;
  const successor = controls()[focused] ?? controls().at(-1) ?? container.closest("[tabindex]");
  if (successor instanceof HTMLElement) successor.focus({ preventScroll: true });
}
