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

/**
 * Fills a group that is one stop for the Tab key, and within which the arrow keys move.
 * @param {HTMLElement} group
 * @param {HTMLElement[]} members
 * @param {number} current The position of the member that has, or would get, the focus.
 */
function fillGroup(group, members, current) {
  const hadFocus = group.contains(document.activeElement);
  const start = members[current] ?? members[0];
  members.forEach((member, position) => {
    member.tabIndex = member === start ? 0 : -1;
    member.addEventListener("keydown", (event) => {
      const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
      if (step) {
        event.preventDefault();
        members[position + step]?.focus();
      }
    });
  });
  group.replaceChildren(...members);
  if (hadFocus) start?.focus();
}
