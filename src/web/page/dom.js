// Building the page from data. Text is always added as text, never as markup.

/** @typedef {Record<string, string | number | boolean | null | undefined>} Attributes */
/** @typedef {Node | string | number | false | null | undefined} Child */

/**
 * @template {Element} E
 * @param {E} element @param {Attributes} attributes @param {(Child | Child[])[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value != null && value !== false) element.setAttribute(name, String(value));
  }
  for (const child of children.flat()) {
    if (child != null && child !== false) element.append(typeof child === "number" ? String(child) : child);
  }
  return element;
}

/** @param {string} tag @param {Attributes} attributes @param {(Child | Child[])[]} children */
export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

/** @param {string} tag @param {Attributes} attributes @param {(Child | Child[])[]} children */
export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/**
 * Makes `old` hold what `fresh` holds, keeping the nodes that it can, and with them focus, scroll
 * and selection. A node with another `data-key` is another thing, and is not reused.
 * @param {Node} old @param {Node} fresh
 */
export function update(old, fresh) {
  const keyOf = (/** @type {Node} */ node) => (node instanceof Element ? node.getAttribute("data-key") : null);
  const wanted = [...fresh.childNodes];
  const keys = new Set(wanted.map(keyOf));
  for (const node of [...old.childNodes]) if (keyOf(node) && !keys.has(keyOf(node))) node.remove();
  wanted.forEach((next, index) => {
    const node = old.childNodes[index];
    if (!node || node.nodeName !== next.nodeName || keyOf(node) !== keyOf(next)) {
      old.insertBefore(next, node ?? null);
    } else if (node instanceof Element && next instanceof Element) {
      for (const name of node.getAttributeNames()) if (!next.hasAttribute(name)) node.removeAttribute(name);
      for (const { name, value } of next.attributes) if (node.getAttribute(name) !== value) node.setAttribute(name, value);
      if (node instanceof HTMLInputElement) node.value = next.getAttribute("value") ?? "";
      update(node, next);
    } else if (node.nodeValue !== next.nodeValue) {
      node.nodeValue = next.nodeValue;
    }
  });
  while (old.childNodes.length > wanted.length) old.lastChild?.remove();
}
