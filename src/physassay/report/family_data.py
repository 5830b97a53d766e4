"""What the pages of a family and of its disputes show."""

import contextlib
from collections import defaultdict
from decimal import Context, Decimal
from pathlib import Path
from typing import Any, NamedTuple

from physassay.corpus import attachments, layout, parameters
from physassay.corpus.family import Family
from physassay.corpus.parts import is_as_written, listed
from physassay.corpus.schema import ITEMS, Part
from physassay.corpus.tex import source
from physassay.gold import ledger
from physassay.grading.algebra.closed_forms import approximated
from physassay.records import Certificate, Graded, Statement
from physassay.report.typeset import defines_macros, typeset, typeset_document
from physassay.scoring.answer_key import AnswerKey, Item
from physassay.scoring.disputes import Dispute
from physassay.scoring.reviews import Reviews
from physassay.storage.files import read_text, write_bytes
from physassay.tables.evidence import Corroboration
from physassay.values import render
from physassay.values.tree import Tree

_MOST_DIFFERENCES = 200  # distinct answers to one part


class Known(NamedTuple):
    """All that a run knows of one family."""

    family: Family
    certificate: Certificate
    file: str  # the certificate's
    evidence: Corroboration
    statements: list[Statement]
    attempts: list[Graded]
    doubts: list[Dispute]


def macros_of(statement: Statement) -> str:
    """The statement's text, if it defines macros that a reply may use."""
    text = "\n".join([statement.setup, *(part.question for part in statement.parts.values())])
    return text if defines_macros(text) else ""


def page_data(folder: Path, known: Known, key: AnswerKey, reviews: Reviews) -> dict[str, object]:
    """Attachments that are not text are copied into `folder`."""
    family, attempts, doubts = known.family, defaultdict(list), defaultdict(list)
    for attempt in known.attempts:
        attempts[attempt.variant, attempt.part].append(attempt)
    for doubt in known.doubts:
        doubts[doubt.variant, doubt.part].append(doubt)
    variants = {}
    for statement in known.statements:
        name, macros, parts = statement.variant, macros_of(statement), {}
        for part, asked in statement.parts.items():
            item = key[family.id, name, part]
            parts[part] = {
                "question": typeset(asked.question, macros),
                **_values(item),
                **_answers(item, attempts[name, part], doubts[name, part], reviews),
            }
        files = attachments.with_figures(family, statement.figures)
        variants[name] = {
            "parameters": parameters.describe(known.certificate.variants[name].parameters),
            "setup": typeset(statement.setup),
            "files": [_file(folder, file) for file in files],
            "parts": parts,
            "wordings": list(map(_wording, statement.other_wordings.values())),
        }
    return {
        "title": family.problem.title,
        "verified": family.verified,
        "basis": family.basis,
        "solutions": [_solution(path, known) for path in layout.solutions(family.folder)],
        "facts": [pair for pair in _facts(known).items() if pair[1]],
        "anchors": [
            [
                parameters.describe(a.parameters),
                a.quantity,
                a.value[:200],
                _digits(a.digits),
                a.source,
            ]
            for a in known.certificate.anchors
        ],
        "errata": [
            [line.date[:10], f"{line.kind} {line.variant or ''}".strip(), line.reason]
            for line in ledger.family_lines(family)
        ],
        "variants": variants,
    }


def _wording(statement: Statement) -> dict[str, object]:
    macros = macros_of(statement)
    parts = {n: {"question": typeset(p.question, macros)} for n, p in statement.parts.items()}
    return {"name": statement.wording, "setup": typeset(statement.setup), "parts": parts}


def _digits(digits: dict[str, Any]) -> str:
    return ", ".join(f"{role} {count}" for role, count in digits.items())


def _facts(known: Known) -> dict[str, object]:
    problem, evidence = known.family.problem, known.evidence
    unmet = "; ".join(problem.imported.unmet) if problem.imported else ""
    attested = evidence.attested_by and f"by {evidence.attested_by} ({evidence.attestation})"
    return {
        "basis": evidence.basis,
        "reference solver": problem.methods and problem.methods.reference,
        "check solver": problem.methods and problem.methods.check,
        "referees": evidence.referees,
        "what no check covers": evidence.uncovered or (evidence.verified and "Nothing is listed."),
        "sources": " ".join(problem.sources),
        "signed off": evidence.signoffs or "by nobody",
        "blind solution": attested,
        "solved in this run by": evidence.solved_by,
        "needs its own image for" if problem.tasks else "left out": unmet,
        "certificate": known.file,
    }


def _solution(path: Path, known: Known) -> str:
    macros = macros_of(known.statements[0]) if known.statements else ""
    text = read_text(path)
    if path.suffix == ".md":
        return typeset(text, macros)
    with contextlib.suppress(source.TexError):  # its own \\input is then shown as written
        text = source.read(path, known.family.folder, {})
    return typeset_document(text, macros)


def _file(folder: Path, file: attachments.Attachment) -> dict[str, object]:
    """Text is shown in the page. Any other file is copied beside it."""
    if file.media == attachments.TEXT:
        return {"name": file.path.name, "address": "", "html": typeset(file.text())}
    address = f"files/{file.sha256[:16]}.{file.media.partition('/')[2]}"
    write_bytes(folder / address, file.read())
    return {"name": file.path.name, "address": address, "html": False}


def _shown(part: Part, tree: Tree, digits: int = 12, width: int = 4000) -> str:
    value = render.rounded(tree, digits)
    if part.kind == ITEMS:
        return "\n".join(listed(part, value))[:width]
    if part.rtol != "0" and value[0] == "Rational" and len(value[1]) > digits and "/" in value[1]:
        # A trap that works with the exact parameters gives a fraction that nobody can read.
        value = ["Float", str(Context(prec=digits).divide(*map(Decimal, value[1].split("/"))))]
    if part.tests and value[0] == "List" and len(value) == len(part.tests) + 1:
        pairs = zip(part.tests, value[1:], strict=True)
        lines = (f"answer({str(test)[1:-1]}) = {render.text(v)}" for test, v in pairs)
        return "\n".join(lines)[:width]
    return f"{render.brief(value, width)} {part.unit}".strip()


def _values(item: Item) -> dict[str, object]:
    part, evidence = item.family.problem.parts[item.part], item.evidence
    errors = (evidence.errors or {}).items()
    return {
        "gold": _shown(part, item.question.gold) if item.has_gold else "",
        "check": _shown(part, evidence.check) if evidence.check else "",
        "errors": {role: render.brief(render.rounded(error, 2), 200) for role, error in errors},
        "referees": {name: _shown(part, value) for name, value in evidence.referees.items()},
        "confirmed": evidence.confirmed,
        "traps": {name: _shown(part, value, 7, 200) for name, value in evidence.traps.items()},
        "tolerance": _tolerance(part),
        "assumptions": list(
            dict.fromkeys(line for own in (evidence, *evidence.items) for line in own.assumptions)
        ),
    }


def _tolerance(part: Part) -> str:
    if part.items:
        return "; ".join(f"({item.label}) {_tolerance(item)}" for item in part.items)
    if part.comparison or is_as_written(part):
        return "the family's own comparison" if part.comparison else "that of the key as written"
    limits = {"relative": part.rtol, "absolute": part.atol}
    return ", ".join(f"{kind} {limit}" for kind, limit in limits.items() if limit != "0") or "exact"


def _answers(
    item: Item, attempts: list[Graded], doubts: list[Dispute], reviews: Reviews
) -> dict[str, object]:
    given = {a.answer_id: a for a in attempts if a.answer_id and not a.control}
    lost = reviews.unmatched(item, given)
    decisions = [
        {
            "decision": review.decision,
            "answer": review.answer,
            "text": given[review.answer].answer[:200] if review.answer in given else "",
            "note": review.note,
            "date": review.time[:10],
            "state": "matches no answer of this run"
            if review in lost
            else reviews.state(item, review),
        }
        for review in reviews.history
        if review.item == item.identity
    ]
    doubted = {answer for doubt in doubts for answer in doubt.answers}
    first = sorted(given.values(), key=lambda a: a.answer_id not in doubted and not a.review)
    differences = {
        attempt.answer_id: f"{difference:.2g}"
        for attempt in first[:_MOST_DIFFERENCES]
        if attempt.value
        and (difference := _difference(attempt.value, item.question.gold)) is not None
    }
    return {
        "doubts": [{"answers": d.answers, "signals": d.signals, "score": d.score} for d in doubts],
        "differences": differences,
        "decisions": decisions,
    }


def _difference(value: Tree, gold: Tree) -> float | None:
    """|value − gold| / |gold|, or the largest among a list's items. None if it is no number."""
    if gold[0] in ("List", "Matrix") and value[0] == gold[0] and len(value) == len(gold):
        found = [_difference(*pair) for pair in zip(value[1:], gold[1:], strict=True)]
        return None if None in found or not found else max(d or 0 for d in found)
    ours, theirs = approximated(gold), approximated(value)
    try:
        if ours and theirs:
            gap = abs(complex(theirs[0] - ours[0], theirs[1] - ours[1]))
            return gap and gap / abs(complex(*ours))
    except (OverflowError, ZeroDivisionError):
        pass
    return None
