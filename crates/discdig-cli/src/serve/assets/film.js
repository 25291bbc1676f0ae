/* global all, part */

/** The frames of a film near the one that is wanted, which the server decodes a few at a time. */
class Reel {
  /** How many frames are fetched ahead, and kept behind. */
  static REACH = 24;

  /**
   * @param {string} url
   * @param {HTMLCanvasElement} canvas
   * @param {number} count
   * @param {(problem?: string) => void} arrived
   */
  constructor(url, canvas, count, arrived) {
    this.url = url;
    this.canvas = canvas;
    this.count = count;
    this.arrived = arrived;
    /** @type {Map<number, ImageData>} */
    this.frames = new Map();
    this.wanted = 0;
    this.isFetching = false;
  }

  /**
   * Sends for a frame and those after it.
   * @param {number} index
   */
  want(index) {
    this.wanted = index;
    for (const held of this.frames.keys()) {
      if (Math.abs(held - index) > 2 * Reel.REACH) this.frames.delete(held);
    }
    void this.fill();
  }

  /** The last frame that has come, up to the wanted one. */
  latest() {
    return Math.max(...[...this.frames.keys()].filter((held) => held <= this.wanted));
  }

  async fill() {
    let first = this.wanted;
    while (this.frames.has(first)) first++;
    if (this.isFetching || first >= Math.min(this.count, this.wanted + Reel.REACH)) return;
    this.isFetching = true;
    const response = await fetch(`${this.url}&frame=${first}`).catch(() => null);
    const pixels = response?.ok ? await response.arrayBuffer().catch(() => null) : null;
    const { width, height } = this.canvas;
    const size = width * height * 4;
    for (let offset = 0; pixels && offset < pixels.byteLength; offset += size) {
      this.frames.set(first + offset / size, new ImageData(new Uint8ClampedArray(pixels, offset, size), width));
    }
    this.isFetching = false;
    if (pixels) this.arrived();
    else if (first === this.wanted) this.arrived(`frame ${first} cannot be read; see Checks`);
  }
}

/** The time in a film. While its sound plays that is the clock, so that the two cannot drift apart. */
class Clock {
  /** @param {HTMLAudioElement | null} audio */
  constructor(audio) {
    this.audio = audio;
    this.time = 0;
    this.readAt = 0;
    this.isRunning = false;
  }

  /**
   * @param {number} time
   * @param {boolean} runs
   */
  set(time, runs) {
    Object.assign(this, { time, isRunning: runs, readAt: performance.now() });
    if (!this.audio) return;
    if (!runs || time >= this.audio.duration) return this.audio.pause();
    this.audio.currentTime = time;
    // If the sound is refused or broken, it stays paused and the picture runs by itself.
    this.audio.play().catch(() => {});
  }

  now() {
    const [audio, readAt] = [this.audio, performance.now()];
    if (this.isRunning) {
      const isSounding = audio && !audio.paused && !audio.ended && !audio.error;
      this.time = isSounding ? audio.currentTime : this.time + (readAt - this.readAt) / 1000;
    }
    this.readAt = readAt;
    return this.time;
  }
}

for (const figure of all(".film")) {
  /** @type {number[]} */
  const slots = JSON.parse(figure.dataset.slots ?? "[]");
  const times = slots.map((slot) => slot / Number(figure.dataset.rate));
  const last = times.length - 1;
  const canvas = part(figure, "canvas", HTMLCanvasElement);
  const slider = part(figure, "input", HTMLInputElement);
  const play = part(figure, ".play", HTMLButtonElement);
  const position = part(figure, ".position", HTMLElement);
  const clock = new Clock(figure.querySelector("audio"));
  const end = Math.max(0, (slots[last] + 1) / Number(figure.dataset.rate));
  let current = 0;
  let request = 0;

  const reel = new Reel(figure.dataset.frames ?? "", canvas, times.length, (problem) => {
    if (!problem) return draw();
    run(false);
    position.textContent = problem;
  });

  const draw = () => {
    slider.valueAsNumber = current;
    // Where decoding falls behind the sound, frames are dropped.
    reel.want(current);
    const index = clock.isRunning ? reel.latest() : current;
    const frame = reel.frames.get(index);
    if (!frame || figure.dataset.shown === String(index)) return;
    canvas.getContext("2d")?.putImageData(frame, 0, 0);
    figure.dataset.shown = String(index);
    slider.ariaValueText = position.textContent = `${times[index].toFixed(2)} s · frame ${index}`;
  };

  const tick = () => {
    const time = clock.now();
    while (current < last && times[current + 1] <= time) current++;
    draw();
    // The sound may outlast the picture.
    if (time >= end && (clock.audio?.paused ?? true)) run(false);
    else request = requestAnimationFrame(tick);
  };

  /** @param {boolean} runs */
  const run = (runs) => {
    cancelAnimationFrame(request);
    clock.set(current === 0 ? 0 : times[current], runs);
    play.textContent = runs ? "Pause" : "Play";
    if (runs) tick();
  };

  /**
   * @param {number} index
   * @param {boolean} runs
   */
  const seek = (index, runs) => {
    current = Math.max(Math.min(index, last), 0);
    run(runs);
    draw();
  };

  const toggle = () => seek(current === last && !clock.isRunning ? 0 : current, !clock.isRunning);

  play.addEventListener("click", toggle);
  canvas.addEventListener("click", toggle);
  part(figure, ".back", HTMLElement).addEventListener("click", () => seek(current - 1, false));
  part(figure, ".forward", HTMLElement).addEventListener("click", () => seek(current + 1, false));
  slider.addEventListener("input", () => seek(slider.valueAsNumber, clock.isRunning));
  draw();
}
