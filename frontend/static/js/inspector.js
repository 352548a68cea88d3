// The scan inspector. The server draws every layer; this shows, zooms and links them.

import { Chain } from "./chain.js";
import { Zoom } from "./zoom.js";

const stage = document.querySelector(".stage");
const layers = document.querySelector(".layers");
const picture = stage.querySelector(".overlay");
new Chain(document.querySelector("#chain"), new Zoom(picture, stage.querySelector("footer")));

function showLayers() {
  for (const { value, checked } of layers.querySelectorAll("input")) {
    for (const layer of picture.querySelectorAll(`.layer-${value}`)) layer.classList.toggle("off", !checked);
  }
}
layers.addEventListener("change", showLayers);
showLayers();

// Pointing at a figure in a table picks out its line, even in a layer that is off.
document.addEventListener("pointerover", ({ target }) => {
  const name = target.closest("table [data-measure]")?.dataset.measure;
  for (const line of picture.querySelectorAll("[data-measure]")) {
    line.classList.toggle("picked", line.dataset.measure === name);
  }
});
