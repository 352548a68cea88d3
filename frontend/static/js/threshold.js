// A threshold that can be dragged across the histogram of scores, with the errors that it gives.

const sweep = JSON.parse(document.querySelector("#sweep").textContent);
const slider = document.querySelector("#threshold");
const card = document.querySelector("#histogram");
const chart = card.querySelector("svg[role=img]");
const [line, label] = [".threshold", ".marker"].map((name) => chart.querySelector(name));
const margin = Number(card.dataset.margin);
const { width } = chart.viewBox.baseVal;
const stepWidth = (width - 2 * margin) / slider.max;

/** As the report has it: two significant digits, counted from the nearer of 0% and 100%. */
function percent(share, roundingMode) {
  const nearer = Math.min(share, 1 - share) || 1;
  const places = Math.max(0, 1 - Math.floor(Math.log10(100 * nearer)));
  return share.toLocaleString("en", { style: "percent", minimumFractionDigits: places, maximumFractionDigits: places, roundingMode });
}

function showRate(id, errors, trials, unseen) {
  const stat = document.querySelector(id);
  stat.querySelector("strong").textContent = errors ? percent(errors / trials) : `< ${percent(unseen, "ceil")}`;
  stat.querySelector("small").textContent = `${errors.toLocaleString("en")} of ${trials.toLocaleString("en")}`;
}

function moveTo(step) {
  slider.value = step;
  const at = slider.valueAsNumber;
  const x = margin + at * stepWidth;
  const threshold = sweep.thresholds[at];
  for (const point of line.points) point.x = x;
  label.setAttribute("x", Math.min(Math.max(x, 50), width - 50));
  label.textContent = `Threshold ${threshold}`;
  slider.ariaValueText = document.querySelector("#threshold-value").value = String(threshold);
  showRate("#false-matches", sweep.false_matches[at], sweep.impostor, sweep.unseen_fmr);
  showRate("#false-non-matches", sweep.false_non_matches[at], sweep.genuine, sweep.unseen_fnmr);
}

function follow({ clientX, pointerId }) {
  if (!chart.hasPointerCapture(pointerId)) return;
  const { x } = new DOMPoint(clientX, 0).matrixTransform(chart.getScreenCTM().inverse());
  moveTo(Math.round((x - margin) / stepWidth));
}

chart.addEventListener("pointerdown", (event) => {
  chart.setPointerCapture(event.pointerId);
  follow(event);
});
chart.addEventListener("pointermove", follow);
slider.addEventListener("input", () => moveTo(slider.value));
moveTo(sweep.thresholds.findIndex((threshold) => threshold >= Number(slider.dataset.start)));
