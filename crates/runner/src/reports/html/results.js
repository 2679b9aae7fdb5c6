const filter = document.querySelector("input");
filter.addEventListener("input", () => {
  const lacks = (name) => !name.toLowerCase().includes(filter.value.trim().toLowerCase());
  for (const row of document.querySelectorAll("tbody tr")) row.hidden = lacks(row.cells[0].textContent);
  for (const section of document.querySelectorAll("details")) section.hidden = lacks(section.dataset.test);
});

const unfold = (hash) => document.getElementById(hash.slice(1))?.setAttribute("open", "");
document.querySelector("tbody").addEventListener("click", (click) => unfold(click.target.hash ?? ""));
unfold(location.hash);
