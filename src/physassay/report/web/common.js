// What both attempt pages share. Text enters the page only as text nodes, but for typeset().
"use strict";

const OUTCOMES = {
  correct: ["✓", "correct"],
  wrong: ["✕", "wrong"],
  no_answer: ["–", "no answer"],
  truncated: ["…", "cut off"],
  refused: ["⊘", "refused"],
  timeout: ["T", "out of time"],
  undecided: ["?", "undecided"],
  provider_error: ["!", "call failed"],
};
const loading = new Map();
const arrivals = new Map();

function load(name) {
  if (!loading.has(name)) {
    loading.set(name, new Promise((resolve, reject) => {
      arrivals.set(name, resolve);
      const src = `data/${encodeURIComponent(name)}.js`;
      document.head.append(make("script", { src, onerror: reject }));
    }));
  }
  return loading.get(name);
}

function received(name, data) {
  arrivals.get(name)(data);
}

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter((child) => child || child === 0));
  return element;
}

// Only for HTML that typeset.py built from known tags.
function typeset(html) {
  return make("div", { className: "prose", innerHTML: html });
}

function chosen() {
  return new URLSearchParams(location.hash.slice(1));
}

function address(page, values) {
  return `${page}.html#${new URLSearchParams(values)}`;
}

function mark(outcome, properties = {}) {
  const [symbol, words] = OUTCOMES[outcome];
  const tag = properties.href ? "a" : "span";
  return make(tag, { className: `mark ${outcome}`, title: words, ...properties }, symbol);
}

function menu(label, name, options, value, onchange) {
  const items = options.map(([value, text]) => make("option", { value }, text));
  const select = make("select", { name, onchange: () => onchange(select.value) }, items);
  select.value = value;
  return make("label", {}, label, select);
}

function whenChosen(draw) {
  addEventListener("hashchange", draw);
  draw();
}
