/* global all */

// A line's number leads to its anchor. A link on every line would double the size of a listing.
for (const code of all(".code")) {
  code.addEventListener("click", ({ target }) => {
    if (target instanceof Element && target.matches("i")) location.hash = target.parentElement?.id ?? "";
  });
}
