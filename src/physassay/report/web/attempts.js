// Lists attempts as one mark each, with a line for each family and entry.
"use strict";

const FILTERS = ["entry", "field", "track", "outcome", "family", "protocol", "split", "benchmark"];
const MARKS_AT_ONCE = 3000;

load("index").then(({ names, lines, fields }) => {
  const columns = Object.keys(names);
  const seen = new Map();
  const attempts = lines.map((line) => {
    const attempt = {};
    columns.forEach((column, i) => (attempt[column] = names[column][line[i]]));
    attempt.n = seen.get(attempt.family) ?? 0;
    seen.set(attempt.family, attempt.n + 1);
    return attempt;
  });
  const options = { ...names, field: [...new Set(Object.values(fields).flat())].sort() };
  const legend = names.outcome.map((o) => make("span", {}, mark(o), OUTCOMES[o][1]));
  document.getElementById("legend").append(...legend);

  whenChosen(() => {
    const wanted = [...chosen()].filter(([name, value]) => FILTERS.includes(name) && value);
    const has = (attempt, [name, value]) =>
      name === "field" ? fields[attempt.family].includes(value) : attempt[name] === value;
    drawFilters(options);
    drawList(attempts.filter((attempt) => wanted.every((pair) => has(attempt, pair))));
  });
});

function drawFilters(options) {
  const shown = FILTERS.filter((name, i) => i < 5 || options[name].length > 1);
  document.getElementById("filters").replaceChildren(...shown.map((name) => {
    const items = options[name].map((v) => [v, name === "outcome" ? OUTCOMES[v][1] : v]);
    return menu(name, name, [["", "all"], ...items], chosen().get(name) ?? "", (value) => {
      const values = chosen();
      values.set(name, value);
      location.hash = values;
    });
  }));
}

function groups(items, key) {
  const found = new Map();
  for (const item of items) {
    const name = key(item);
    found.has(name) ? found.get(name).push(item) : found.set(name, [item]);
  }
  return [...found.values()];
}

function drawList(attempts) {
  const [list, more] = ["list", "more"].map((id) => document.getElementById(id));
  const waiting = groups(attempts, (a) => JSON.stringify([a.family, a.entry, a.track, a.protocol]));
  const count = `${attempts.length.toLocaleString("en")} attempts. Choose a mark to read one.`;
  document.getElementById("count").textContent = attempts.length ? count : "No attempt matches.";
  list.replaceChildren();
  more.onclick = () => {
    for (let marks = 0; waiting.length && marks < MARKS_AT_ONCE; marks += waiting.shift().length) {
      list.append(line(waiting[0]));
    }
    more.hidden = !waiting.length;
  };
  more.onclick();
}

function line(attempts) {
  const { family, entry, track, protocol } = attempts[0];
  const variants = groups(attempts, (a) => a.variant).map((alike) =>
    make("span", { className: "variant" }, alike.map(({ outcome, variant, n }) =>
      mark(outcome, {
        href: address("attempt", { family, n }),
        title: `${variant}: ${OUTCOMES[outcome][1]}`,
      }))));
  const name = make("div", {}, family, make("small", {}, `${entry} · ${track} · ${protocol}`));
  return make("div", { className: "line" }, name, make("div", { className: "marks" }, variants));
}
