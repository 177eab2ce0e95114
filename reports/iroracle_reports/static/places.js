// Keeps the reader's place in each entry of the history, so that Back returns to it.

history.scrollRestoration = "manual";
const inView = (selector) => findAll(`section.shown ${selector}`);

function currentPlace(link) {
  return {
    top: scrollY,
    tables: inView(".scroll").map((each) => [each.scrollLeft, each.scrollTop]),
    rows: findAll("#listing li").length,
    link: inView("a").indexOf(link),
  };
}

const keepPlace = (link) => history.replaceState(currentPlace(link), "");

function returnTo(place) {
  inView(".scroll").forEach((each, n) => each.scrollTo(...(place?.tables[n] ?? [0, 0])));
  scrollTo(0, place?.top ?? 0);
  (inView("a")[place?.link] ?? find("section.shown")).focus({ preventScroll: true });
}

addEventListener("click", ({ target }) => target.closest("a") && keepPlace(target.closest("a")));
