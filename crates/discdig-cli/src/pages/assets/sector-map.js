/* global all, part */

/** @typedef {[start: number, sectors: number, owner: string, path: string | null, href: string | null]} Run */

// The sector map names and outlines the run that is pointed at, and leads to it.
for (const figure of all(".sector-map")) {
  /** @type {Run[]} */
  const runs = JSON.parse(figure.dataset.runs ?? "[]");
  const columns = Number(figure.dataset.columns);
  const rows = Math.ceil(Number(figure.dataset.sectors) / columns);
  const picture = part(figure, ".picture", HTMLElement);
  const svg = part(figure, "svg", SVGSVGElement);
  const pitch = svg.viewBox.baseVal.height / rows;
  const outline = svg.appendChild(document.createElementNS("http://www.w3.org/2000/svg", "path"));
  outline.classList.add("pointed");
  let current = -1;

  /** @param {number} index */
  const choose = (index) => {
    if (index === current || index < 0 || index >= runs.length) return;
    current = index;
    const [start, sectors, owner, path, href] = runs[index];
    const end = start + sectors;
    let shape = "";
    for (let row = Math.floor(start / columns); row * columns < end; row++) {
      const [left, right] = [Math.max(start - row * columns, 0), Math.min(end - row * columns, columns)];
      shape += `M${left} ${row * pitch}H${right}v${pitch - 1}H${left}z`;
    }
    outline.setAttribute("d", shape);
    picture.classList.toggle("leads", href !== null);
    const [first, last] = [start, end - 1].map((sector) => sector.toLocaleString("en"));
    const place = sectors === 1 ? `sector ${first}` : `sectors ${first} to ${last}`;
    part(figure, "figcaption", HTMLElement).textContent = [path, owner, place].filter(Boolean).join(" · ");
  };

  /** @param {MouseEvent} event */
  const point = (event) => {
    const box = svg.getBoundingClientRect();
    const row = Math.floor(((event.clientY - box.top) / box.height) * rows);
    const sector = row * columns + Math.floor(((event.clientX - box.left) / box.width) * columns);
    const index = runs.findIndex(([start, sectors]) => sector < start + sectors);
    choose(index);
    return index >= 0;
  };

  const go = () => {
    const href = runs[current]?.[4];
    if (href) location.assign(href);
  };

  picture.addEventListener("pointermove", point);
  picture.addEventListener("click", (event) => point(event) && go());
  picture.addEventListener("keydown", ({ key }) => {
    if (key === "ArrowRight") choose(current + 1);
    if (key === "ArrowLeft") choose(current - 1);
    if (key === "Enter") go();
  });
}
