// Builds elements. Text from results goes in only as text nodes.
"use strict";

const MARKS = { FAIL: "✗", CRASH: "✗", TIMEOUT: "✗", XPASS: "↑", WAIVED: "≠", XFAIL: "≈", PASS: "✓", UNSUPPORTED: "–" };
const TOKENS = new RegExp(
  [
    /(?<comment>;.*)/,
    /(?<string>[!c]?"[^"]*")/,
    /(?<name>[%@!#][-\w.$]+)/,
    /\b(?<type>i\d+|ptr|void|float|double|half|token|label|metadata)\b/,
    /\b(?<keyword>define|declare|distinct|target|global|attributes|call|br|ret|null)\b/,
  ].map((each) => each.source).join("|"),
  "g",
);

const find = (selector, within = document) => within.querySelector(selector);
const findAll = (selector, within = document) => [...within.querySelectorAll(selector)];

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat(Infinity)) if (child) made.append(child);
  return made;
}

function address(state) {
  const given = Object.entries(state).filter(([, value]) => value);
  return "#" + String(new URLSearchParams(given)).replaceAll("%2F", "/");
}

const codeLink = (state, text) => element("a", { href: address(state) }, element("code", {}, text));

const prose = (text) => text.split("`").map((part, n) => (n % 2 ? element("code", {}, part) : part));

function highlighted(line) {
  const pieces = [];
  let done = 0;
  for (const found of line.matchAll(TOKENS)) {
    const className = Object.keys(found.groups).find((name) => found.groups[name]);
    pieces.push(line.slice(done, found.index), element("span", { className }, found[0]));
    done = found.index + found[0].length;
  }
  return [pieces, line.slice(done)];
}

// Lines that `other` lacks are marked.
function listing(text, other) {
  const shared = new Set((other ?? text).split("\n"));
  const lines = text.trimEnd().split("\n").map((line) => {
    return [!line || shared.has(line) ? highlighted(line) : element("mark", {}, highlighted(line)), "\n"];
  });
  return element("pre", {}, lines);
}

function copyButton(pre) {
  const button = element("button", { type: "button", ariaLive: "polite" }, "Copy the command");
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(pre.textContent);
      button.textContent = "Copied";
    } catch {
      // A page from plain HTTP has no clipboard.
      getSelection().selectAllChildren(pre);
      button.textContent = "Selected; press Ctrl+C";
    }
  });
  return button;
}
