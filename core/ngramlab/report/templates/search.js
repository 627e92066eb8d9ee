// The tables are whole without this script, which only hides the rows that do not match.
const box = document.getElementById("search");
// Lower-casing gives a final sigma its own letter, and the Turkish İ a combining dot.
const plain = (text) =>
  text.toLowerCase().normalize("NFC").replaceAll("ς", "σ").replaceAll("i\u0307", "i");
const rows = [...document.querySelectorAll(".searchable tbody tr")].map((row) => ({
  row,
  word: plain(row.cells[0].textContent),
}));

function search() {
  const wanted = plain(box.value.trim());
  let found = 0;
  for (const { row, word } of rows) {
    row.hidden = !word.includes(wanted);
    found += !row.hidden;
  }
  const total = rows.length.toLocaleString("en");
  document.getElementById("found").value = `${found.toLocaleString("en")} of ${total} rows`;
}

box.addEventListener("input", search);
box.parentElement.hidden = false;
search();
