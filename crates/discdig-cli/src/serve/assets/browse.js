/* global all */

// A listing is shown before its files are recognised, which means reading each of them.
for (const listing of all("[data-formats]")) {
  fetch(listing.dataset.formats ?? "")
    .then((response) => response.json())
    .then((/** @type {string[]} */ names) => {
      listing.querySelectorAll(".format").forEach((cell, row) => (cell.textContent = names[row]));
    })
    // Leaving the page ends the request.
    .catch(() => {});
}

for (const side of all(".side")) {
  const current = side.querySelector("[aria-current]");
  if (current instanceof HTMLElement) side.scrollTop = current.offsetTop - side.clientHeight / 2;
}

document.querySelector(".hex mark")?.scrollIntoView({ block: "center" });

// A menu closes at Escape, and at a click outside it.
for (const kind of ["click", "keydown"]) {
  document.addEventListener(kind, (event) => {
    for (const menu of all(".menu[open]")) {
      const closes = event instanceof KeyboardEvent ? event.key === "Escape" : !event.composedPath().includes(menu);
      if (closes) menu.removeAttribute("open");
    }
  });
}
