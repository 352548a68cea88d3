// Ticking rows of the subject list: all at once, and how many there are.

const form = document.querySelector("#bulk");
const all = form.querySelector("#tick-all");
const boxes = [...form.querySelectorAll("[name=ticked]")];

function show() {
  const ticked = boxes.filter((box) => box.checked).length;
  all.checked = ticked === boxes.length;
  all.indeterminate = ticked > 0 && !all.checked;
  form.querySelector("[name=scope] [value=ticked]").textContent = `The ${ticked} ticked`;
}

form.addEventListener("change", ({ target }) => {
  if (target === all) for (const box of boxes) box.checked = all.checked;
  show();
});
window.addEventListener("pageshow", show);
