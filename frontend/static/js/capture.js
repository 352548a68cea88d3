// The capture control. Whatever the source, it ends in one form being sent.

import { Camera } from "./camera.js";

const form = document.querySelector("#capture");
const { source, station, images, dpi } = form.elements;
const camera = new Camera(form.querySelector("[data-source=camera]"));
const sending = form.querySelector("[data-sending]");

// A desk keeps its source and station. A dpi belongs to a batch of files, so it ends with the tab.
const REMEMBERED = [[source, "source", localStorage], [station, "station", localStorage], [dpi, "dpi", sessionStorage]];

for (const [field, name, storage] of REMEMBERED) {
  if (!field || !storage.getItem(name)) continue;
  const usual = field.value;
  field.value = storage.getItem(name);
  if (!field.value) field.value = usual;
}

function showSource() {
  for (const panel of form.querySelectorAll("[data-source]")) panel.hidden = panel.dataset.source !== source.value;
  if (source.value === "camera") camera.start();
  else camera.stop();
}

function remember() {
  for (const [field, name, storage] of REMEMBERED) if (field) storage.setItem(name, field.value);
}

/** Files that come during a request wait in the input, and leave together with the next. */
function send(files) {
  const transfer = new DataTransfer();
  for (const file of [...images.files, ...files]) transfer.items.add(file);
  images.files = transfer.files;
  form.requestSubmit();
}

form.addEventListener("change", ({ target }) => {
  remember();
  if (target.name === "source") showSource();
  if (target === images && images.files.length) form.requestSubmit();
});

// After a station has been picked, the space bar should scan, not open the list again.
station?.addEventListener("keydown", (event) => {
  if (event.key !== " " || event.repeat) return;
  event.preventDefault();
  form.requestSubmit();
});

form.querySelector("[data-shutter]").addEventListener("click", async () => send([await camera.photograph()]));
form.querySelector("[data-choose]").addEventListener("click", () => images.click());

// Files may be dropped anywhere on the page: a near miss would otherwise open them in the tab.
document.addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  form.classList.add("dropping");
});
document.addEventListener("dragleave", () => form.classList.remove("dropping"));
document.addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  form.classList.remove("dropping");
  source.value = "upload";
  showSource();
  send(event.dataTransfer.files);
});

document.addEventListener("click", ({ target }) => {
  const offer = target.closest("[data-dpi]");
  if (!offer) return;
  dpi.value = offer.dataset.dpi;
  remember();
  offer.parentElement.textContent = `The next files will be read at ${dpi.value} dpi.`;
});

// While a scan is under way, a second press would only queue another behind it.
form.addEventListener("htmx:confirm", (event) => {
  if (source.value === "scanner" && document.querySelector("[data-scanning]")) event.preventDefault();
  else document.querySelector("#capture-error").replaceChildren();
});
form.addEventListener("htmx:beforeSend", ({ detail: { xhr } }) => {
  if (!images.files.length) return;
  images.value = "";
  xhr.upload.addEventListener("progress", ({ loaded, total }) => {
    sending.hidden = false;
    sending.value = loaded / total || 0;
  });
});
form.addEventListener("htmx:afterRequest", ({ detail: { successful } }) => {
  sending.hidden = true;
  // On a phone the verdict comes below the control, and may be out of sight.
  const verdicts = document.querySelector("#verdicts");
  if (successful && verdicts.getBoundingClientRect().top > 0.8 * innerHeight) verdicts.scrollIntoView({ block: "nearest" });
});

showSource();
