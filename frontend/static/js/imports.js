// The upload forms: refuse too much before it is sent, send a folder's paths, and show progress.
// Listeners are on the document, because a form with errors replaces the one that was sent.

const megabytes = (bytes) => `${Math.round(bytes / 2 ** 20).toLocaleString("en")} MB`;

function excess({ files, form, dataset }) {
  const advice = "Send a part at a time, or run “handweb import” on the server.";
  const bytes = [...files].reduce((sum, file) => sum + file.size, 0);
  if (bytes > form.dataset.mostBytes) return `This is ${megabytes(bytes)}, and the limit is ${megabytes(form.dataset.mostBytes)}. ${advice}`;
  if (files.length > dataset.mostFiles) return `These are ${files.length} files, and the limit is ${dataset.mostFiles}. ${advice}`;
  return "";
}

document.addEventListener("change", ({ target }) => {
  if (!target.matches("#upload [type=file]")) return;
  for (const other of target.form.querySelectorAll("[type=file]")) {
    if (other !== target) other.value = "";
    other.setCustomValidity(excess(other));
  }
  target.reportValidity();
});

document.addEventListener("htmx:configRequest", ({ detail: { elt: form, formData } }) => {
  for (const file of form.elements?.folder?.files ?? []) formData.append("paths", file.webkitRelativePath);
});

document.addEventListener("htmx:beforeSend", ({ detail: { elt: form, xhr } }) => {
  const sending = form.querySelector("#sending");
  if (!sending) return;
  const [bar, note] = sending.children;
  sending.hidden = false;
  note.textContent = "Sending";
  xhr.upload.addEventListener("progress", ({ loaded, total }) => { bar.value = loaded / total; });
  xhr.upload.addEventListener("load", () => {
    bar.removeAttribute("value");
    note.textContent = "Reading and encrypting it";
  });
  xhr.addEventListener("loadend", () => { sending.hidden = true; });
});
