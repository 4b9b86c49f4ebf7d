// Lets a reader choose a group, search the table and save a drawing. It only
// hides and shows what is on the page, and never builds markup from a word.

document.documentElement.classList.add("has-script");

const fold = (text) => text.normalize("NFC").toLowerCase();

function search(list, query) {
  const rows = [...list.querySelectorAll("tbody tr")];
  const wanted = fold(query);
  for (const row of rows) row.hidden = !fold(row.cells[1].textContent).includes(wanted);
  const matches = rows.filter((row) => !row.hidden).length;
  list.classList.toggle("searched", query !== "");
  list.querySelector("[role=status]").textContent =
    query && (matches ? `${matches.toLocaleString("en")} found` : "None in this table. The output may have it at a lower rank.");
}

function chooseGroup(number) {
  const lists = [...document.querySelectorAll(".word-list")];
  const query = lists.find((list) => !list.hidden).querySelector("input").value;
  lists.forEach((list, i) => (list.hidden = i !== number));
  lists[number].querySelector("input").value = query;
  search(lists[number], query);
}

function toggleRows(button) {
  const expanded = button.closest(".word-list").classList.toggle("expanded");
  button.dataset.label ??= button.textContent;
  button.textContent = expanded ? "Show fewer" : button.dataset.label;
  button.ariaExpanded = expanded;
  if (!expanded) button.scrollIntoView({ block: "nearest" });
}

function save(figure) {
  const shown = [...figure.querySelectorAll("svg")].find((svg) => svg.getClientRects().length > 0);
  const drawing = shown.cloneNode(true);
  drawing.setAttribute("width", shown.viewBox.baseVal.width);
  drawing.setAttribute("height", shown.viewBox.baseVal.height);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([new XMLSerializer().serializeToString(drawing)], { type: "image/svg+xml" }));
  link.download = `${shown.dataset.name}.svg`;
  link.click();
}

// The listeners are on the document, because the dashboard adds the views when a job ends.
document.addEventListener("input", ({ target }) => {
  if (target.matches("#group")) chooseGroup(target.selectedIndex);
  if (target.matches(".finder input")) search(target.closest(".word-list"), target.value);
});
document.addEventListener("click", ({ target }) => {
  if (target.matches("button.more")) toggleRows(target);
  if (target.matches("button.save")) save(target.closest("figure"));
});
