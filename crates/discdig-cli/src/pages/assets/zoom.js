/* global all, part */

// Pictures open over the page, at whole multiples of their size.
{
  const pictures = all("a.zoom");
  const viewer = document.createElement("dialog");
  viewer.className = "viewer";
  viewer.ariaLabel = "Picture";
  viewer.innerHTML = `<header><p aria-live="polite"></p></header><div class="stage"><img class="checked crisp" alt=""></div>`;
  const image = part(viewer, "img", HTMLImageElement);
  const stage = part(viewer, ".stage", HTMLElement);
  let current = 0;
  let scale = 1;

  /** @param {number} wanted */
  const resize = (wanted) => {
    scale = Math.min(Math.max(wanted, 1), 64);
    image.width = image.naturalWidth * scale;
    const measures = `${image.naturalWidth} × ${image.naturalHeight} at ${scale}×`;
    part(viewer, "p", HTMLElement).textContent = `${image.alt} · ${measures}`;
  };

  /** @param {number} index */
  const show = (index) => {
    current = (index + pictures.length) % pictures.length;
    const { src, alt } = part(pictures[current], "img", HTMLImageElement);
    Object.assign(image, { src, alt });
  };

  /** @type {[text: string, label: string, keys: string, act: () => void][]} */
  const buttons = [
    ["←", "Previous picture", "ArrowLeft", () => show(current - 1)],
    ["→", "Next picture", "ArrowRight", () => show(current + 1)],
    ["−", "Smaller", "-", () => resize(scale - 1)],
    ["+", "Larger", "+ =", () => resize(scale + 1)],
    ["Close", "Close", "Escape", () => viewer.close()],
  ];
  for (const [textContent, ariaLabel, keys, onclick] of buttons) {
    const button = Object.assign(document.createElement("button"), { textContent, ariaLabel, onclick });
    button.dataset.key = keys;
    part(viewer, "header", HTMLElement).append(button);
  }
  image.addEventListener("load", () => {
    const fit = Math.min(stage.clientWidth / image.naturalWidth, stage.clientHeight / image.naturalHeight);
    resize(Math.min(Math.floor(fit), 16));
  });
  pictures.forEach((picture, index) => {
    picture.addEventListener("click", (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      document.body.append(viewer);
      viewer.showModal();
      show(index);
    });
  });
}
