// Shows one attempt, or two side by side, under their statement.
"use strict";

const SPEAKERS = { system: "Instructions", user: "Asked", assistant: "The model", solution: "Its solution.tex" };

showFamily(async (name, family, values) => {
  const attempt = family.attempts.find((a) => PLACE.every((key) => String(a[key]) === values.get(key)));
  if (!attempt) return "This report has no such attempt.";
  const { variant, part } = attempt;
  const rivals = family.attempts.filter((a) => a !== attempt && a.variant === variant && a.part === part);
  const other = rivals.find((a) => label(a) === values.get("with"));
  const columns = await Promise.all([attempt, other].filter(Boolean).map((a) => column(name, family, a)));
  const labels = rivals.map((a) => [label(a), `${label(a)}: ${OUTCOMES[a.outcome][1]}`]);
  const compare = menu("Read beside", "with", [["", "nothing"], ...labels], other ? label(other) : "",
    (value) => location.assign(linkTo(name, attempt, { with: value })));
  const disputed = make("a", { href: address("dispute", { family: name, variant, part }) }, "all answers");
  const wording = family.variants[variant].wordings.find((own) => own.name === attempt.protocol);
  return [
    heading(name, family, variant, part, disputed),
    make("div", { className: other ? "" : "beside" },
      statement(family.variants[variant], [part], true, wording),
      make("div", {},
        make("div", { className: "filters" }, compare),
        make("div", { className: "columns" }, columns))),
  ];
});

function label({ entry, track, protocol, run }) {
  return `${entry} (${track}, ${protocol}, run ${run})`;
}

async function column(name, family, attempt) {
  const { outcome, awaiting, answer, excerpt, trap, overlay, chunk, review, findings = [] } = attempt;
  const gold = family.variants[attempt.variant].parts[attempt.part].gold;
  const turns = chunk ? (await load(`turns-${chunk[0]}`))[chunk[1]] : [];
  const value = (heading, text) => make("div", {}, make("h3", {}, heading), make("pre", {}, text));
  const verdict = awaiting && outcome === "undecided" ? "awaiting grading" : OUTCOMES[outcome][1];
  const placed = new Set(turns.flatMap((t) => (t.calls ?? []).flatMap((call) => call.findings ?? [])));
  const earlier = family.attempts.slice(0, family.attempts.indexOf(attempt)).findLast((a) =>
    a.protocol !== "challenge" && PLACE.every((key) => key === "part" || a[key] === attempt[key]));
  return make("article", {},
    make("h2", {}, label(attempt)),
    make("div", { className: "card" },
      make("p", { className: "verdict" }, mark(outcome), make("b", {}, verdict),
        attempt.reason && `: ${attempt.reason}`),
      review && make("p", { className: "notice" }, "A review decided this verdict."),
      trap && make("p", { className: "trap" }, "It equals the tempting wrong solution ", make("code", {}, trap), "."),
      make("div", { className: "pair" },
        value(answer || !excerpt ? "Its answer" : "The end of its reply", answer || excerpt || "none"),
        value("Gold", gold || "not held here")),
      itemList(attempt),
      overlay && make("img", { src: `data/${overlay}`, alt: "Its curve over the gold curve" }),
      make("p", { className: "quiet" }, facts(attempt))),
    findings.length > 0 && make("p", { className: "notice" },
      `The audit has ${counted(findings.length, "finding")}. Each is shown below, at its call if it has one.`),
    findings.filter((_, i) => !placed.has(i)).map(finding),
    turns.length > 0 && make("h3", {}, "The conversation"),
    earlier && make("p", {},
      make("a", { href: linkTo(name, earlier) }, "The checkpoint before this")),
    turns.map((one) => turn(one, findings)));
}

function facts({ input_tokens, output_tokens, cost_usd, seconds, gold_version, answer_id, served_by, date }) {
  return [
    served_by,
    date,
    input_tokens && `${input_tokens.toLocaleString("en")} tokens in`,
    output_tokens && `${output_tokens.toLocaleString("en")} out`,
    cost_usd && `$${cost_usd.toPrecision(2)}`,
    seconds && `${seconds.toFixed(1)} s`,
    answer_id && `answer ${answer_id}`,
    `gold ${gold_version}`,
  ].filter(Boolean).join(" · ");
}

function finding([kind, source, evidence]) {
  return make("p", { className: "notice finding" }, make("b", {}, kind), ` in ${source}: `, make("code", {}, evidence));
}

function turn({ role, text, html, reasoning, reasoning_html, calls = [] }, findings) {
  const folded = (summary, content) => make("details", {}, make("summary", {}, summary), content);
  const both = (source, made) => source && [made ? typeset(made) : withFormulas(source),
    folded("As written", make("div", { className: "written" }, source))];
  return make("details", { className: `turn ${role}`, open: role === "assistant" || role === "solution" },
    make("summary", {}, SPEAKERS[role] ?? role),
    reasoning && folded("Its reasoning", both(reasoning, reasoning_html)),
    both(text, html),
    calls.map((call) => make("div", { className: "call" },
      make("h4", {}, `Tool: ${call.name}`), make("pre", {}, readable(call.arguments)),
      (call.findings ?? []).map((index) => finding(findings[index])),
      call.result && make("pre", { className: "result" }, call.result))));
}

// Arguments are JSON, in which code has its line ends escaped.
function readable(text) {
  try {
    const pairs = Object.entries(JSON.parse(text));
    const plain = (value) => (typeof value === "string" ? value : JSON.stringify(value));
    return pairs.map(([key, value]) => (pairs.length > 1 ? `${key}: ` : "") + plain(value)).join("\n");
  } catch {
    return text;
  }
}
