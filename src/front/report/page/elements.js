// Building the page. Text only ever becomes a text node.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/**
 * @param {string} className
 * @param {() => void} action
 * @param {(Node | string)[]} children
 */
function button(className, action, ...children) {
  const made = element("button", className, ...children);
  made.addEventListener("click", action);
  return made;
}

function byId(/** @type {string} */ id) {
  return /** @type {HTMLInputElement} */ (document.getElementById(id));
}

/**
 * @param {number} number
 * @param {string} one
 */
function counted(number, one, many = `${one}s`) {
  return `${number.toLocaleString("en")} ${number === 1 ? one : many}`;
}

/** A reader's own words, cut short so that a long paste cannot fill the screen. */
function quoted(/** @type {string} */ text) {
  const LONGEST = 48;
  const characters = [...text];
  return `“${characters.slice(0, LONGEST).join("")}${characters.length > LONGEST ? "…" : ""}”`;
}

/** How far ahead a box lies in an arrow's direction, and how far it is off to one side. */
function bearing(/** @type {DOMRect} */ from, /** @type {DOMRect} */ to, /** @type {string} */ key) {
  const gapAcross = Math.max(to.left - from.right, from.left - to.right);
  const gapDown = Math.max(to.top - from.bottom, from.top - to.bottom);
  return {
    ArrowRight: [to.left - from.right, gapDown],
    ArrowLeft: [from.left - to.right, gapDown],
    ArrowDown: [to.top - from.bottom, gapAcross],
    ArrowUp: [from.top - to.bottom, gapAcross],
  }[key];
}

/** The member that lies next in an arrow's direction. Of several, it is the one that shares the longest edge. */
function neighbour(/** @type {HTMLElement} */ member, /** @type {HTMLElement[]} */ members, /** @type {string} */ key) {
  const ROUNDING = 1;
  const from = member.getBoundingClientRect();
  const ahead = members.flatMap((other) => {
    const [distance, aside] = bearing(from, other.getBoundingClientRect(), key) ?? [0, 0];
    return other !== member && distance > -ROUNDING && aside < 0 ? [{ other, distance, aside }] : [];
  });
  ahead.sort((a, b) => Math.round(a.distance) - Math.round(b.distance) || a.aside - b.aside);
  return ahead[0]?.other;
}

/**
 * Fills a group that is one stop for the Tab key, and within which the arrow keys move.
 * @param {HTMLElement} group
 * @param {HTMLElement[]} members
 * @param {number} current The position of the member that has, or would get, the focus.
 */
function fillGroup(group, members, current) {
  const hadFocus = group.contains(document.activeElement);
  const start = members[current] ?? members[0];
  for (const member of members) {
    member.tabIndex = member === start ? 0 : -1;
    member.addEventListener("focus", () => {
      for (const other of members) other.tabIndex = other === member ? 0 : -1;
    });
    member.addEventListener("keydown", (event) => {
      if (!event.key.startsWith("Arrow") || event.altKey || event.metaKey) return;
      event.preventDefault();
      neighbour(member, members, event.key)?.focus();
    });
  }
  group.replaceChildren(...members);
  if (hadFocus) start?.focus({ preventScroll: true });
}
