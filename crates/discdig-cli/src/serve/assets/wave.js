/* global all, part */

// A waveform shows where its sound has got to, and a click on it plays from there.
for (const figure of all(".wave")) {
  const audio = part(figure, "audio", HTMLAudioElement);
  const trace = part(figure, ".trace", HTMLElement);
  const head = part(figure, ".head", HTMLElement);

  const follow = () => {
    head.style.left = `${(100 * audio.currentTime) / audio.duration}%`;
    if (!audio.paused) requestAnimationFrame(follow);
  };

  audio.addEventListener("play", follow);
  audio.addEventListener("seeked", () => audio.paused && follow());
  trace.addEventListener("click", (event) => {
    const box = trace.getBoundingClientRect();
    audio.currentTime = ((event.clientX - box.left) / box.width) * (audio.duration || 0);
    void audio.play();
  });
}
