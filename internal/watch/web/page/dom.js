// Makes elements. Text is only ever set as text.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @returns {SVGElement}
 */
export function svg(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}

/**
 * Puts an element at fractions of its parent.
 * @template {HTMLElement} T
 * @param {T} element
 * @param {number[]} point
 * @returns {T}
 */
export function place(element, [x, y]) {
  element.style.left = `${100 * x}%`;
  element.style.top = `${100 * y}%`;
  return element;
}

/**
 * Shows a message, or hides the element if there is none. The same one is not read out again.
 * @param {HTMLElement} element
 * @param {string} text
 */
export function tell(element, text) {
  if (element.textContent !== text) element.textContent = text;
  element.hidden = !text;
}

/**
 * Replaces an element's children. The keyboard's focus stays with the one that has the same id.
 * @param {Element} parent
 * @param {Node[]} children
 */
export function redraw(parent, children) {
  const focused = parent.contains(document.activeElement) ? document.activeElement?.id : "";
  parent.replaceChildren(...children);
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

/**
 * Calls work again and again while the page can be seen, until the signal. It must not throw.
 * @param {number} milliseconds from one start to the next
 * @param {AbortSignal} signal
 * @param {() => Promise<void>} work
 */
export async function repeat(milliseconds, signal, work) {
  while (!signal.aborted) {
    const pause = new Promise((resolve) => setTimeout(resolve, milliseconds));
    if (!document.hidden) await work();
    await pause;
  }
}
