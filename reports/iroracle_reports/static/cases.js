// The list of cases, and one case in full.

const PAGE = 100;
const RANKS = Object.fromEntries(Object.keys(MARKS).map((verdict, rank) => [verdict, rank]));
const BREAKS = new Map(findAll("[data-breaks]").map(({ dataset }) => [dataset.id, dataset.breaks.split(" ")]));

// The row of a deviation, by its id or that of a symptom.
const deviationRow = (id) => findAll("[data-deviation]").find((row) => idsOf(row).includes(id));
const idsOf = ({ dataset }) => [dataset.deviation, ...dataset.aliases.split(" ")];

// As in the matrix, a deviation counts only against the rules that it breaks.
function rankOf(result, rule) {
  const isSpared = rule && !result.waiver && result.deviations.length && !result.deviations.some((id) => BREAKS.get(id)?.includes(rule));
  return isSpared ? RANKS.PASS - 0.5 : RANKS[result.verdict];
}

const hasWords = (text, query) => query.toLowerCase().split(/\s+/).every((word) => text.includes(word));

// The cases that the filters leave, worst first, each with the results that match.
function matchingCases(cases, { q, area, verdict, on, rule, deviation }) {
  const row = deviation && deviationRow(deviation);
  const ids = row ? idsOf(row) : [deviation];
  const isWanted = (result) =>
    (!verdict || result.verdict === verdict) &&
    (!on || result.run === on) &&
    (!rule || result.rules.includes(rule)) &&
    (!deviation || result.deviations.some((id) => ids.includes(id)));
  const matches = [];
  for (const it of cases) {
    if ((area && it.area !== area) || (q && !hasWords(searchText(it), q))) continue;
    const results = it.results.filter(isWanted);
    if (results.length) matches.push({ it, results, rank: Math.min(...results.map((each) => rankOf(each, rule))) });
  }
  return matches.sort((one, other) => one.rank - other.rank);
}

function chip(it, result, text) {
  const href = address({ case: it.id, on: result.run });
  return element("a", { href, className: `verdict ${result.verdict}` }, `${MARKS[result.verdict]} ${text}`);
}

// Releases in a row become a range: 11–14, 16.
function runList(runs) {
  const follows = (n) => Number(runs[n]) === Number(runs[n - 1]) + 1;
  return runs.map((run, n) => (!follows(n) ? `, ${run}` : follows(n + 1) ? "" : `–${run}`)).join("").slice(2);
}

function caseRow({ it, results }) {
  const worstFirst = [...results].sort((one, other) => RANKS[one.verdict] - RANKS[other.verdict]);
  const chips = [...new Set(worstFirst.map((each) => each.verdict))].map((verdict) => {
    const having = results.filter((each) => each.verdict === verdict);
    const runs = having.length === RUNS.length ? "all" : runList(having.map((each) => each.run));
    return chip(it, having.at(-1), RUNS.length > 1 ? `${verdict} on ${runs}` : verdict);
  });
  const [worst] = worstFirst;
  return element("li", {},
    element("div", { className: "chips" }, codeLink({ case: it.id, on: worst.run }, it.id), chips),
    element("div", { className: "quiet" }, prose(worst.reason || it.title)));
}

// It starts with `length` rows.
function caseList(matches, length = PAGE) {
  const list = element("ul", { className: "plain" });
  const more = element("button", { type: "button" });
  function extend(rows) {
    const shown = list.children.length;
    list.append(...matches.slice(shown, shown + rows).map(caseRow));
    more.hidden = list.children.length === matches.length;
    more.textContent = `Show more (${(matches.length - list.children.length).toLocaleString("en")} left)`;
    return list.children[shown];
  }
  more.addEventListener("click", () => find("a", extend(PAGE)).focus());
  extend(Math.max(length, PAGE));
  const count = `${matches.length.toLocaleString("en")} ${matches.length === 1 ? "case" : "cases"}`;
  return [element("h2", { role: "status" }, matches.length ? count : "No case matches"), list, more];
}

function behavior(heading, it, other) {
  if (!it) return null;
  const [outcome, ir, stderr] = it;
  const comparable = other?.[0] === outcome && other[1] !== ir ? other[1] : undefined;
  return element("div", {},
    element("h4", {}, `${heading}: ${outcome}`),
    stderr && element("pre", {}, stderr),
    ir && listing(ir, comparable));
}

function caseDetails(it, run) {
  const worst = it.results.reduce((one, other) => (RANKS[other.verdict] <= RANKS[one.verdict] ? other : one));
  const result = it.results.find((each) => each.run === run) ?? worst;
  const { verdict, reason, rules, deviations, documented, expected, actual, reworded, waiver } = result;
  const chips = it.results.map((each) => {
    return Object.assign(chip(it, each, `${each.run}: ${each.verdict}`), { ariaCurrent: each === result ? "true" : null });
  });
  const links = (heading, kind, ids) =>
    ids.length && element("p", {}, heading, ids.map((id) => [" ", codeLink({ [kind]: id }, id)]));
  const source = it.source.startsWith("https://") ? element("a", { href: it.source, rel: "noreferrer" }, "source") : it.source;
  const isPlain = verdict === "PASS" || verdict === "UNSUPPORTED";
  const command = element("pre", { className: "command" }, result.command());
  return [
    element("h2", {}, element("code", {}, it.id)),
    element("p", {}, prose(it.title), it.source && [" · ", source]),
    element("p", { className: "chips" }, chips),
    reason && element("p", { className: verdict }, `${verdict}: `, prose(reason)),
    waiver && element("p", {}, `Waived, and otherwise ${waiver[0]}: ${waiver[1]}`),
    links("Rules:", "rule", rules),
    links("Deviations:", "deviation", deviations),
    element("div", { className: "columns" },
      it.inputs.map(([name, text]) => element("div", {}, element("h4", {}, name), listing(text)))),
    element("div", { className: "columns" },
      behavior("The documents require", documented, expected),
      behavior("Expected", expected, isPlain || documented ? null : actual),
      behavior(`Actual, on ${result.run}`, actual, isPlain || documented ? null : expected)),
    reworded.length && [element("h4", {}, "Worded otherwise, which fails nothing"), element("pre", {}, reworded.join("\n"))],
    actual && [element("h4", {}, "To run it again"), command, copyButton(command)],
  ];
}

// Gives each reproducer in a deviation's card the command that ran it, if a run has one.
function addCommands(card, cases, run) {
  for (const place of findAll("[data-reproducer]", card)) {
    const { id } = place.parentElement.dataset;
    const results = cases.find((each) => each.id === place.dataset.reproducer)?.results ?? [];
    const showing = results.filter((each) => each.actual && each.verdict !== "XPASS" && each.deviations.includes(id));
    const result = showing.find((each) => each.run === run) ?? showing.findLast((each) => each.run !== "llvmlite") ?? showing[0];
    if (!result) continue;
    const link = element("a", { href: address({ case: place.dataset.reproducer, on: result.run }) }, "expected and actual");
    find(".columns", place).replaceWith(
      element("h4", {}, `To reproduce it on ${result.run} (`, link, ")"),
      element("pre", { className: "command" }, result.command()));
  }
}
