// Building elements. Strings always become text, never markup.

function build(element, attributes, children) {
  set(element, attributes);
  return fill(element, children);
}

export function html(tag, attributes = {}, ...children) {
  return build(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

// Even an equal value would have the element painted again.
function change(element, name, value) {
  if (element.getAttribute(name) !== value) element.setAttribute(name, value);
}

export function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (name.startsWith("aria-")) change(element, name, String(value));
    else if (value === false || value == null) element.removeAttribute(name);
    else change(element, name, value === true ? "" : String(value));
  }
}

export function fill(element, ...children) {
  const present = children.flat(Infinity).filter((child) => child != null && child !== false);
  element.replaceChildren(...present);
  return element;
}

// Rewriting equal text would make a screen reader repeat it.
export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}
