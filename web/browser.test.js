// Drives `serve` and a report in Chromium, on the sample discs. DISCDIG names the program, and CHROMIUM the browser.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */

const top = fileURLToPath(new URL("..", import.meta.url));
const discdig = process.env.DISCDIG ?? join(top, "target/debug/discdig");
const onPath = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
const scratch = mkdtempSync(join(tmpdir(), "discdig-web-"));
const catalog = join(scratch, "discs.db");

execFileSync(discdig, ["index", "samples", "--catalog", catalog], { cwd: top });
const browser = await chromium.launch({ executablePath });
const server = spawn(discdig, ["serve", "samples", "--catalog", catalog, "--port", "0", "--no-open"], { cwd: top });
const [greeting] = await once(server.stdout, "data");
const origin = /http:\S+\//.exec(String(greeting))?.[0];

after(async () => {
  server.kill();
  await browser.close();
  rmSync(scratch, { recursive: true });
});

/**
 * A test on a fresh page, which fails at any console error or any request that leaves the server.
 * @param {string} name
 * @param {string} start
 * @param {(page: Page) => Promise<void>} steps
 */
function visit(name, start, steps) {
  test(name, async () => {
    const page = await browser.newPage();
    page.setDefaultTimeout(20_000);
    /** @type {string[]} */
    const problems = [];
    page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
    page.on("pageerror", (error) => problems.push(error.message));
    page.on("request", (request) => {
      const url = request.url();
      if (url.startsWith("http") && !url.startsWith(String(origin))) problems.push(url);
    });
    await page.goto(new URL(start, origin).href);
    await steps(page);
    await page.close();
    assert.deepEqual(problems, []);
  });
}

/**
 * @param {Page} page
 * @param {string} name
 */
const heading = (page, name) => page.getByRole("heading", { level: 1, name, exact: true }).waitFor();

/**
 * @param {Page} page
 * @param {string | RegExp} name
 */
const follow = (page, name) => page.getByRole("main").getByRole("link", { name, exact: true }).first().click();

/**
 * Waits until the first picture that matches has been decoded.
 * @param {Page} page
 * @param {string} selector
 */
async function loaded(page, selector) {
  const image = page.locator(selector).first();
  await image.scrollIntoViewIfNeeded();
  await image.evaluate((element) => /** @type {HTMLImageElement} */ (element).decode());
}

visit("the tree is browsed by mouse, keys and the back button", "node/samples", async (page) => {
  await follow(page, "3do.chd");
  await page.getByRole("cell", { name: "3DO banner screen" }).waitFor();
  await follow(page, "Art/");
  await follow(page, "Disc.cel");
  await loaded(page, ".still img");
  assert.equal(await page.locator(".command code").textContent(), "discdig info samples/3do.chd/Art/Disc.cel");
  await page.keyboard.press("j");
  await heading(page, "Gem.cel");
  await page.waitForLoadState();
  await page.keyboard.press("u");
  await heading(page, "Art");
  await page.goBack();
  await heading(page, "Gem.cel");
});

visit("a film plays with its sound, seeks and steps", "node/samples/3do.chd/Movies/Logo.Cine", async (page) => {
  const pixels = () => page.locator("canvas").evaluate((canvas) => /** @type {HTMLCanvasElement} */ (canvas).toDataURL());
  const shown = (/** @type {number} */ frame) => page.locator(`.film[data-shown="${frame}"]`).waitFor();
  await shown(0);
  const first = await pixels();
  await page.getByRole("button", { name: "Play" }).click();
  const state = await page.waitForFunction(() => {
    const film = /** @type {HTMLElement} */ (document.querySelector(".film"));
    const slot = JSON.parse(film.dataset.slots ?? "")[Number(film.dataset.shown)];
    const [picture, sound] = [slot / Number(film.dataset.rate), Number(film.querySelector("audio")?.currentTime)];
    return picture > 0.5 && Math.abs(picture - sound) < 0.15;
  });
  assert.ok(await state.jsonValue());
  assert.notEqual(await pixels(), first);

  await page.getByRole("button", { name: "Next frame" }).click();
  await page.getByRole("slider").fill("40");
  await shown(40);
  await page.keyboard.press(",");
  await shown(39);
  await page.getByRole("slider").fill("0");
  await shown(0);
  assert.equal(await pixels(), first);
});

visit("a sound has a waveform that seeks", "node/samples/3do.chd/Music/Theme.aifc", async (page) => {
  await loaded(page, ".wave img");
  await page.waitForFunction(() => Number(document.querySelector("audio")?.duration) > 0);
  await page.locator(".trace").click();
  const share = await page.locator("audio").evaluate((element) => {
    const audio = /** @type {HTMLAudioElement} */ (element);
    return audio.currentTime / audio.duration;
  });
  assert.ok(share > 0.45, `${share}`);
});

visit("a gallery picture enlarges by whole steps", "gallery/samples/3do.chd/Art", async (page) => {
  await page.getByRole("img", { name: "Gem.cel" }).click();
  const caption = page.locator(".viewer p", { hasText: "Gem.cel" });
  const scale = async () => Number(/at (\d+)×/.exec((await caption.textContent()) ?? "")?.[1]);
  const before = await scale();
  await page.keyboard.press("-");
  assert.equal(await scale(), before - 1);
  await page.keyboard.press("Escape");
  await page.getByRole("dialog").waitFor({ state: "hidden" });
});

visit("the sector map names what is pointed at and leads there", "map/samples/3do.chd", async (page) => {
  const map = page.locator(".sector-map .picture");
  const position = { x: 400, y: 2 };
  await map.hover({ position });
  assert.match((await page.locator(".sector-map figcaption").textContent()) ?? "", /^BannerScreen · file · sectors 7 to/);
  await map.click({ position });
  await heading(page, "BannerScreen");
});

visit("search finds names, and contents down to their bytes", "node/samples/3do.chd", async (page) => {
  await page.keyboard.press("/");
  await page.keyboard.type("planet\n");
  await page.getByRole("link", { name: "Art/Planet.cel" }).waitFor();
  await page.getByLabel("What to find").fill("SDX2");
  await page.getByLabel("Where to look").selectOption("text");
  await page.getByRole("button", { name: "Search" }).click();
  await follow(page, "Music/Theme.aifc");
  assert.equal(await page.locator(".letters mark").textContent(), "S");
});

visit("a jump in a listing leads to its label", "node/samples/aska.iso/ud1.bin/00000000/000_SCE?view=listing", async (page) => {
  const jump = page.locator(".code a.l").first();
  const label = await jump.textContent();
  await jump.click();
  assert.match((await page.locator(".code :target").textContent()) ?? "", new RegExp(`${label}:$`));
  await page.locator("#L3 i").click();
  assert.equal(new URL(page.url()).hash, "#L3");
});

visit("a jump is followed from a scene, and in the story graph", "node/samples/xenosaga.iso/chain1/scene/SCE01002.evt", async (page) => {
  await follow(page, "SCE02001.evt");
  await heading(page, "SCE02001.evt");
  await page.getByRole("link", { name: "Dialogue" }).click();
  assert.equal(await page.locator(".script dt[lang=ja]").first().textContent(), "マーラ");
  await page.goto(`${origin}node/samples/xenosaga.iso?view=story-graph&focus=SCE02001`);
  await page.locator(".graph a", { hasText: "SCE01002" }).click();
  await page.locator(".graph [aria-current]", { hasText: "SCE01002" }).waitFor();
  await follow(page, "Open →");
  await heading(page, "SCE01002.evt");
});

visit("the collection leads to its discs", "/", async (page) => {
  await heading(page, "discs.db");
  await page.locator("#claims .tag").first().waitFor();
  await follow(page, "3do");
  await heading(page, "3do.chd");
});

visit("no kind of page is wider than a telephone", "/", async (page) => {
  await page.setViewportSize({ width: 360, height: 700 });
  const disc = ["node", "gallery", "map", "checks", "search"].map((action) => `${action}/samples/3do.chd`);
  for (const path of ["", ...disc, `${disc[0]}/Movies/Logo.Cine`, `${disc[0]}/LaunchMe?view=hex`]) {
    await page.goto(origin + path);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), path);
  }
});

visit("a report works from the file system", "/", async (page) => {
  const folder = join(scratch, "report");
  execFileSync(discdig, ["report", "samples/3do.chd", "-o", folder], { cwd: top, stdio: "ignore" });
  await page.goto(pathToFileURL(join(folder, "index.html")).href);
  await page.getByText("No damage found").waitFor();
  await loaded(page, ".gallery img");
  await loaded(page, ".films img");
  await page.locator(".sector-map .picture").click({ position: { x: 400, y: 2 } });
  assert.match((await page.locator("tr:target").textContent()) ?? "", /^BannerScreen/);
  await page.getByRole("link", { name: "Summary" }).click();
  await heading(page, "3do.chd");
});
