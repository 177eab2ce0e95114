// The address holds the view and the filters, so that every state of the page has a link.

const FILTERS = ["q", "area", "verdict", "on"];
const SEARCHED = { rules: "[data-rule]", deviations: "[data-deviation]", fuzzing: "[data-finding]" };
const form = find("#filters");
let cases = null;

function readState() {
  const hash = location.hash.slice(1);
  const state = Object.fromEntries(new URLSearchParams(hash.includes("=") ? hash : { view: hash }));
  if (state.case || state.rule || state.deviation) state.view = "cases";
  if (state.proposal) state.view = "proposals";
  if (state.finding) state.view = "fuzzing";
  if (!findAll("section").some((each) => each.id === state.view)) state.view = "summary";
  return state;
}

function isRowWanted(row, { q, area, verdict, on }) {
  if ((area && row.dataset.area !== area) || (q && !hasWords(row.textContent.toLowerCase(), q))) return false;
  if (!verdict || row.dataset.finding) return true;
  const cells = findAll("td", row).filter((_, column) => !on || !row.dataset.rule || RUNS[column] === on);
  return cells.some((cell) => cell.classList.contains(verdict));
}

function subjectCard(state) {
  const kind = ["rule", "deviation"].find((each) => state[each]);
  if (!kind) return null;
  const row = state.rule ? findAll("[data-rule]").find((each) => each.dataset.rule === state.rule) : deviationRow(state.deviation);
  const content = row ? find(".entry > div", row).cloneNode(true) : `These results have no ${kind} ${state[kind]}.`;
  const card = element("div", { className: "card" }, content);
  addCommands(card, cases ?? [], state.on);
  for (const pre of findAll("pre.command", card)) pre.after(copyButton(pre));
  return card;
}

function showProposal(name) {
  const articles = findAll("[data-proposal]");
  const chosen = articles.find((each) => each.dataset.proposal === name) ?? articles[0];
  articles.forEach((each, n) => {
    each.hidden = each !== chosen;
    findAll(".tabs a")[n].ariaCurrent = each === chosen ? "page" : null;
  });
}

function casesView(state, matches, rows) {
  if (!cases) return element("p", {}, "Loading the cases…");
  if (!state.case) return caseList(matches, rows);
  const named = cases.filter((each) => each.id === state.case);
  const it = named.find((each) => each.results.some((result) => result.run === state.on)) ?? named[0];
  return it ? caseDetails(it, state.on) : element("p", {}, `These results have no case ${state.case}.`);
}

// `rows` is how much of a list of cases to show.
function show(rows = history.state?.rows) {
  const state = readState();
  const filters = Object.fromEntries(FILTERS.map((name) => [name, state[name] ?? ""]));
  for (const name of FILTERS) if (form[name].value !== filters[name]) form[name].value = filters[name];
  const matches = cases && matchingCases(cases, state);
  const counts = { cases: matches?.length };
  for (const [view, selector] of Object.entries(SEARCHED)) {
    const entries = findAll(selector);
    for (const row of entries) row.hidden = !isRowWanted(row, filters);
    counts[view] = entries.filter((row) => !row.hidden).length;
  }
  const applied = FILTERS.filter((name) => filters[name]).map((name) => filters[name]);
  find("#filtered").textContent = applied.length && state.view in counts ? `Filtered by: ${applied.join(", ")}` : "";
  showProposal(state.proposal);
  for (const link of findAll("nav a")) {
    const view = (link.dataset.view ??= link.hash.slice(1));
    link.href = address({ view, ...filters });
    link.ariaCurrent = view === state.view ? "page" : null;
    if (view in counts) find(".count", link).textContent = counts[view]?.toLocaleString("en") ?? "";
  }
  for (const section of findAll("section")) section.classList.toggle("shown", section.id === state.view);
  if (state.view === "cases") {
    find("#subject").replaceChildren(element("div", {}, subjectCard(state)));
    find("#listing").replaceChildren(element("div", {}, casesView(state, matches, rows)));
  }
  if (state.view !== "deviations") {
    for (const pre of findAll("section.shown pre.ir")) pre.replaceWith(listing(pre.textContent));
  }
}

// After a link, Back or a reload.
function arrive() {
  show();
  returnTo(history.state);
  const { finding } = readState();
  const wanted = !history.state && findAll("[data-finding]").find((each) => each.dataset.finding === finding);
  if (wanted) Object.assign(wanted, { open: true }).scrollIntoView();
}

// Narrowing a list stays one entry of the history. Coming to a list from elsewhere makes a new one.
function applyFilters() {
  const before = readState();
  const state = { ...before, ...Object.fromEntries(new FormData(form)), case: "", finding: "", proposal: "" };
  if (!(state.view in SEARCHED)) state.view = RUNS.length ? "cases" : "fuzzing";
  if (before.case || before.view !== state.view) {
    keepPlace();
    history.pushState(null, "", address(state));
  } else {
    history.replaceState(null, "", address(state));
  }
  show();
}

// Paper has no button for more rows, and nothing on it can be opened.
let beforePrinting = null;
function prepareToPrint() {
  if (beforePrinting) return;
  beforePrinting = { place: currentPlace(), closed: inView("details:not([open])") };
  for (const each of beforePrinting.closed) each.open = true;
  show(Infinity);
}

function endPrinting() {
  if (!beforePrinting) return;
  for (const each of beforePrinting.closed) each.open = false;
  show(beforePrinting.place.rows);
  returnTo(beforePrinting.place);
  beforePrinting = null;
}

form.addEventListener("input", applyFilters);
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("reset", () => (location.hash = address({ view: readState().view })));
addEventListener("hashchange", arrive);
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === form.q || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  form.q.select();
  form.q.focus();
});
addEventListener("beforeprint", prepareToPrint);
addEventListener("afterprint", endPrinting);
matchMedia("print").addEventListener("change", ({ matches }) => (matches ? prepareToPrint() : endPrinting()));

for (const pre of findAll("#fuzzing pre.command")) pre.after(copyButton(pre));
form.hidden = false;
arrive();
loadCases().then((loaded) => {
  cases = loaded;
  // The reader may have begun to scroll or type in another view.
  if (readState().view === "cases" && document.activeElement !== form.q) arrive();
  else show();
  document.body.classList.add("ready");
});
