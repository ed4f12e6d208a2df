// Building the page from data. Text is always added as text, never as markup.

/** @typedef {Record<string, string | number | boolean | null | undefined>} Attributes */
/** @typedef {Node | string | number | false | null | undefined} Child */

/** The page's security policy refuses a style that is set as an attribute. @param {Element} element @param {string} name @param {string} value */
function set(element, name, value) {
  if (name === "style" && element instanceof HTMLElement) element.style.cssText = value;
  else element.setAttribute(name, value);
}

/** Lets a long name wrap between its parts. @param {string} text */
const breakable = (text) =>
  /[\w.-]{16}/.test(text)
    ? (text.match(/[^_.]*[_.]|[^_.]+/g) ?? []).flatMap((part, index) =>
        index ? [document.createElement("wbr"), part] : part,
      )
    : [text];

/**
 * @template {Element} E
 * @param {E} element @param {Attributes} attributes @param {(Child | Child[])[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value != null && value !== false) set(element, name, String(value));
  }
  for (const child of children.flat()) {
    if (child instanceof Node) element.append(child);
    else if (child != null && child !== false) element.append(...breakable(String(child)));
  }
  return element;
}

/** @param {string} tag @param {Attributes} attributes @param {(Child | Child[])[]} children */
export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

/** @param {string} tag @param {Attributes} attributes @param {(Child | Child[])[]} children */
export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** A builder of one of the elements that many views have. @param {string} tag @param {string} [kind] its class */
function builder(tag, kind) {
  return (/** @type {(Child | Child[])[]} */ ...children) => html(tag, { class: kind }, ...children);
}

export const code = builder("code");
export const small = builder("small");
export const subtitle = builder("p", "kind");
export const remark = builder("p", "quiet");
export const footnote = builder("p", "note");
/** It stands in place of a list or a view that has nothing to show. */
export const placeholder = builder("p", "empty");
export const buttonRow = builder("div", "buttons");

/** One number of a list of figures. @param {string} label @param {Child} value */
export const figure = (label, value) => html("div", {}, html("dt", {}, label), html("dd", {}, value));

/** @param {Child[]} shapes */
export const group = (shapes) => svg("g", {}, shapes);

/** An element that the page is known to have. @param {string} selector */
export const find = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/** A button whose clicks go to `onAction`. @param {string} action @param {Attributes} attributes @param {Child[]} children */
export const button = (action, attributes, ...children) =>
  html("button", { type: "button", "data-action": action, ...attributes }, children);

/**
 * Calls `actions[name]` with the element's data, at each click on an element with that `data-action`.
 * @param {Record<string, (data: DOMStringMap, event: MouseEvent) => unknown>} actions
 */
export function onAction(actions) {
  document.addEventListener("click", (event) => {
    const element = event.target instanceof Element && event.target.closest("[data-action]");
    if (element instanceof HTMLElement || element instanceof SVGElement)
      actions[element.dataset.action ?? ""]?.(element.dataset, event);
  });
}

/** @param {(Child | Child[])[]} children */
export const show = (...children) => update(find("main"), html("main", {}, ...children));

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
      // Whether a disclosure is open, and what a field holds, are for the user to say.
      for (const name of node.getAttributeNames())
        if (!next.hasAttribute(name) && name !== "open") node.removeAttribute(name);
      for (const { name, value } of next.attributes) if (node.getAttribute(name) !== value) set(node, name, value);
      if (node instanceof HTMLInputElement && node.type === "range") node.value = next.getAttribute("value") ?? "";
      update(node, next);
    } else if (node.nodeValue !== next.nodeValue) {
      node.nodeValue = next.nodeValue;
    }
  });
  while (old.childNodes.length > wanted.length) old.lastChild?.remove();
}
