// Shows one part's gold beside each distinct answer, with the commands that decide about them.
"use strict";

const ANSWERS_AT_ONCE = 30;

showFamily((name, family, values) => {
  const [variant, part] = [values.get("variant"), values.get("part")];
  const own = family.variants[variant]?.parts[part];
  if (!own) return "This report has no such part.";
  const attempts = family.attempts.filter((a) => a.variant === variant && a.part === part && !isControl(a));
  const command = (flag) => `physassay review ${name} ${variant} ${part} ${flag} --note "WHY"`;
  const answers = distinct(attempts, own.doubts);
  const list = make("div", { id: "answers" });
  const more = make("button", { onclick() {
    list.append(...answers.splice(0, ANSWERS_AT_ONCE).map((answer) => card(name, own, answer, command)));
    more.hidden = !answers.length;
  } }, "Show more");
  more.onclick();
  const silent = attempts.filter((a) => !a.answer_id);
  return [
    heading(name, family, variant, part),
    statement(family.variants[variant], [part], false),
    family.variants[variant].wordings.filter((wording) => attempts.some((a) => a.protocol === wording.name))
      .map((wording) => statement(family.variants[variant], [part], false, wording)),
    make("div", { className: "beside narrow" },
      make("div", {},
        make("section", { className: "card gold" },
          make("h2", {}, "The gold"), make("pre", {}, own.gold || "not held here"),
          own.check && make("p", {}, "The check solver gives ", make("code", {}, own.check),
            `. Digits confirmed: ${own.confirmed}.`),
          make("p", { className: "quiet" }, `Tolerance: ${own.tolerance}.`),
          own.assumptions.length > 0 && make("p", { className: "quiet" }, `Symbols: ${own.assumptions.join("; ")}.`),
          copyable("If the gold is right, uphold it:", command("--uphold")),
          copyable("If it is wrong, correct it in the family, and then run:", `physassay erratum ${name} --reason "WHY"`)),
        own.decisions.length > 0 && make("section", { className: "card decisions" },
          make("h2", {}, "Decisions"), own.decisions.map(decision))),
      make("div", {}, attempts.length ? list : make("p", {}, "No model has tried this part."), more,
        silent.length > 0 && make("section", { className: "card" },
          make("h2", {}, `${counted(silent.length, "attempt")} with no answer`), byEntry(name, silent)))),
  ];
});

// Answers that agree within the tolerance stand together. The doubtful ones come first.
function distinct(attempts, doubts) {
  const doubtOf = new Map(doubts.flatMap((doubt) => doubt.answers.map((id) => [id, doubt])));
  const key = (a) => doubtOf.get(a.answer_id) ?? (a.outcome === "correct" && !a.review ? "gold" : a.answer_id);
  const weight = ({ doubt, alike }) => (doubt?.score ?? 0) * 1e6 + (alike[0].review ? 1e5 : 0) + alike.length;
  return groups(attempts.filter((a) => a.answer_id), key)
    .map((alike) => ({ alike, doubt: doubtOf.get(alike[0].answer_id) }))
    .sort((a, b) => weight(b) - weight(a));
}

function card(name, own, { alike, doubt }, command) {
  const { outcome, trap } = alike[0];
  const models = new Set(alike.map((a) => a.model ?? a.entry));
  const spellings = groups(alike, (a) => a.answer_id).map((same) => {
    const { answer, excerpt, answer_id: id, review, reason } = same[0];
    const difference = own.differences[id];
    const flags = review ? ["undo"] : { correct: ["reject"], wrong: ["accept", "reject"] }[outcome] ?? ["accept", "reject"];
    return make("div", { className: "spelling" },
      itemList(same[0]) || make("pre", {}, answer || excerpt || "No value was read."),
      make("p", { className: "quiet" }, counted(same.length, "attempt"),
        difference !== undefined && ` · relative difference ${difference}`, reason && ` · ${reason}`),
      make("details", { open: Boolean(doubt || review) }, make("summary", {}, "Commands"),
        flags.map((flag) => copyable("", command(`--${flag} ${id}`)))));
  });
  return make("section", { className: "card answer" },
    make("h2", {}, mark(outcome), ` ${counted(alike.length, "attempt")} by ${counted(models.size, "model")}`),
    doubt && make("p", { className: "notice signals" }, doubt.signals),
    trap && make("p", { className: "trap" }, "It equals the tempting wrong solution ", make("code", {}, trap), "."),
    spellings[0],
    spellings.length > 1 && make("details", {},
      make("summary", {}, counted(spellings.length - 1, "further spelling")), spellings.slice(1)),
    byEntry(name, alike));
}

function byEntry(name, attempts) {
  return groups(attempts, (a) => JSON.stringify([a.entry, a.track, a.protocol])).map((runs) =>
    make("div", { className: "line" },
      make("div", {}, runs[0].entry, make("small", {}, `${runs[0].track} · ${runs[0].protocol}`)),
      make("div", { className: "variant" }, runs.map((a) => attemptMark(name, a)))));
}

function decision({ decision, answer, text, note, date, state }) {
  return make("p", {}, make("b", {}, decision), answer && [" of ", make("code", {}, text || answer)],
    `: ${note}`, make("small", {}, `${date} · ${state}`));
}

function copyable(words, text) {
  // A line may break between words, but not after the dash of a flag.
  const code = make("code", {}, text.split(" ").flatMap((word, i) => [i ? " " : "", make("span", {}, word)]));
  const button = make("button", { onclick() {
    getSelection().selectAllChildren(code);
    button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
  } }, "Copy");
  return [words && make("p", {}, words), make("div", { className: "command" }, code, button)];
}
