// The page has a frame for each step at which the stranger can arrive. The slider, or a drag, chooses one.
for (const batch of document.querySelectorAll(".batch")) {
  const slider = batch.querySelector("input");
  const frames = batch.querySelectorAll(".frame");
  const show = () => frames.forEach((frame, step) => { frame.hidden = step !== slider.valueAsNumber; });
  const drag = (event) => {
    if (event.buttons !== 1 || !event.target.closest(".steps")) return;
    const box = batch.getBoundingClientRect();
    slider.value = Math.floor((event.clientX - box.left) / box.width * frames.length);
    show();
  };
  slider.addEventListener("input", show);
  batch.addEventListener("pointerdown", drag);
  batch.addEventListener("pointermove", drag);
  show();
}
