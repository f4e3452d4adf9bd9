// Copying, sorting, searching and the theme. The page reads the same without any of it.
const each = (selector, action, root = document) => root.querySelectorAll(selector).forEach(action);

document.getElementById("theme").addEventListener("click", () => {
  const { style } = document.documentElement;
  const isDark = style.colorScheme
    ? style.colorScheme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
});

each("button.copy", (button) =>
  button.addEventListener("click", async () => {
    const code = button.previousElementSibling;
    try {
      await navigator.clipboard.writeText(code.textContent);
      button.textContent = "Copied";
    } catch {
      // A ticket system's frame may forbid the clipboard.
      getSelection().selectAllChildren(code);
      button.textContent = "Selected";
    }
    setTimeout(() => (button.textContent = "Copy"), 1500);
  }),
);

each("th button", (button) =>
  button.addEventListener("click", () => {
    const header = button.parentElement;
    const table = header.closest("table");
    const isNumber = header.classList.contains("n");
    const descends = header.ariaSort ? header.ariaSort === "ascending" : isNumber;
    each("th", (other) => (other.ariaSort = null), table);
    header.ariaSort = descends ? "descending" : "ascending";
    const key = ({ dataset, textContent }) =>
      isNumber ? parseFloat(dataset.v ?? textContent.replaceAll(",", "")) || 0 : textContent;
    const order = isNumber ? (a, b) => a - b : new Intl.Collator("en", { numeric: true }).compare;
    const rows = [...table.tBodies[0].rows].map((row) => [key(row.cells[header.cellIndex]), row]);
    rows.sort(([a], [b]) => (descends ? order(b, a) : order(a, b)));
    table.tBodies[0].replaceChildren(...rows.map(([, row]) => row));
  }),
);

each("input[type=search]", (input) =>
  input.addEventListener("input", () => {
    const words = input.value.toLowerCase().split(/\s+/);
    const rows = [...input.parentElement.querySelector("tbody").rows];
    for (const row of rows) {
      const text = [...row.cells].map((cell) => cell.textContent.toLowerCase()).join(" ");
      row.hidden = !words.every((word) => text.includes(word));
    }
    const shown = rows.filter((row) => !row.hidden).length;
    input.nextElementSibling.value = input.value ? `${shown} of ${rows.length}` : "";
  }),
);

document.addEventListener("click", (click) => {
  const id = click.target.closest('a[href^="#"]')?.getAttribute("href").slice(1);
  if (!id) return;
  for (let part = document.getElementById(id); part; part = part.parentElement) {
    if (part.tagName === "DETAILS") part.open = true;
  }
  // In a notebook's frame, the link itself would lead to the notebook's address.
  click.preventDefault();
  location.hash = id;
  document.getElementById(id).scrollIntoView();
});
