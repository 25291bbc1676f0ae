"use strict";
/* exported part */

/**
 * The first element of a kind that matches, which the page is known to have.
 * @template {Element} T
 * @param {ParentNode} parent
 * @param {string} selector
 * @param {new () => T} kind
 * @returns {T}
 */
function part(parent, selector, kind) {
  const found = parent.querySelector(selector);
  if (!(found instanceof kind)) throw new Error(`the page has no ${selector}`);
  return found;
}

/**
 * Every element that matches.
 * @param {string} selector
 * @returns {HTMLElement[]}
 */
function all(selector) {
  return [...document.querySelectorAll(selector)].filter((found) => found instanceof HTMLElement);
}

// A control with `data-key` answers to that key. While a dialog is open, only its own controls do.
document.addEventListener("keydown", (event) => {
  const isTyping = event.target instanceof Element && event.target.matches("input:not([type=range]), select");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  const controls = all(document.querySelector("dialog[open]") ? "dialog [data-key]" : ".bar [data-key], .columns [data-key]");
  const control = controls.find((control) => control.dataset.key?.split(" ").includes(event.key === " " ? "Space" : event.key));
  // Space presses whichever button has the focus.
  if (!control || (event.key === " " && event.target instanceof HTMLButtonElement)) return;
  event.preventDefault();
  if (control instanceof HTMLInputElement) control.focus();
  else control.click();
});
