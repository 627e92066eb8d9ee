// The manual's search. It replaces MkDocs' own, which needs a web server (see site_hooks.py).

// Lists the sections that hold every word of the query, those with most in their heading first.
function showResults(query, list) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = (text) => words.filter((word) => text.toLowerCase().includes(word)).length;
  const found = sections
    .filter((section) => words.length && section.location.includes("#"))
    .filter((section) => matches(`${section.title} ${section.text}`) === words.length)
    .sort((a, b) => matches(b.title) - matches(a.title));
  list.replaceChildren(...found.map(resultFor));
  if (!found.length) list.textContent = list.dataset.noResultsText;
}

function resultFor(section) {
  const result = document.createElement("article");
  result.innerHTML = "<h3><a></a></h3><p></p>";
  Object.assign(result.querySelector("a"), { href: section.location, textContent: section.title });
  result.querySelector("p").textContent = section.text.slice(0, 200);
  return result;
}

function startSearch(list) {
  const input = document.getElementById("mkdocs-search-query");
  input.value = new URLSearchParams(location.search).get("q") ?? "";
  input.addEventListener("input", () => showResults(input.value, list));
  showResults(input.value, list);
}

const resultList = document.getElementById("mkdocs-search-results");
if (resultList) {
  const index = document.createElement("script");
  index.src = "search/sections.js";
  index.onload = () => startSearch(resultList);
  document.head.append(index);
}
