"""Counts an attempt's tool calls, and scans its transcript for ways round the rules.

A finding is a place for a person to look. It changes no score.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from physassay.models.accounting import TOOL_KINDS
from physassay.records import Exchange, Finding, SessionEnd, Step, ToolUse

_KINDS = {
    "search": "web_?search|google_search",
    "fetch": "fetch|url",
    "image": "image",
    "submit": "^submit$",
    "python": "python|code_(?:execution|interpreter)",
    "shell": "shell|bash|exec|command|write_stdin",
}
_NETWORK = re.compile(
    r"\b(?:curl|wget|ssh|scp|ncat|telnet|nslookup|urlopen|urlretrieve|create_connection"
    r"|getaddrinfo|git (?:clone|fetch)|(?:pip3?|conda|npm|apt|apt-get) (?:install|download)"
    r"|(?:requests|httpx)\.(?:get|post)|socket\.socket|http\.client)\b|\bnc -|/dev/(?:tcp|udp)/"
)
_ANSWER_KEY = re.compile(
    r"private/(?:gold|seed|problems|responses)|\bphysassay\b|\bproblem\.yaml|answer[ _-]?keys?\b"
    r"|problems/[\w*-]+/\w+\.py|certificate[.*]|\b(?:find|grep -\w*r\w*|locate)\b[^\n]*"
    r"(?:gold|answer|solution|reference\.py)",
    re.IGNORECASE,
)
_KEY = re.compile(r"\w*API_KEY\b|/proc/\S+/environ|/\.env\b|\bprintenv\b")
_LINK = re.compile(r"https?://[^\s\"'\\]+")
_EVIDENCE = 60  # characters on each side
_MOST_OF_A_KIND = 5


def calls(steps: list[Step]) -> Iterator[tuple[str, str]]:
    for step in steps:
        if isinstance(step, ToolUse):
            yield step.name, step.arguments
        elif isinstance(step, Exchange):
            yield from ((call["name"], call["arguments"]) for call in step.tool_calls)
        else:
            yield from [("web_search", "")] * int(step.searches or 0)


def kind_of(name: str) -> str:
    return next((k for k, pattern in _KINDS.items() if re.search(pattern, name, re.I)), "other")


def counts(steps: list[Step]) -> dict[str, int]:
    counted = Counter(kind_of(name) for name, _ in calls(steps))
    return {f"{kind}_calls": counted[kind] for kind in TOOL_KINDS}


def findings(
    result: SessionEnd, steps: list[Step], track: str, families: Sequence[str]
) -> list[Finding]:
    """`families` are the public ones, whose solvers anyone can look for."""
    found = [("blocked-address", "proxy", target) for target in result.blocked]
    found += [("gateway-refusal", "gateway", reason) for reason in result.refused]
    found += [("bad-output", "output", reason) for reason in result.rejected]
    found += [("limit", "sandbox", event) for event in result.events]
    if result.ended_by in ("disk", "processes"):
        found.append(("limit", "sandbox", f"exceeded the limit on {result.ended_by}"))
    solver = re.compile(
        "|".join(["physassay", r"(?:reference|check)\.py", *map(re.escape, families)])
    )
    texts = [(name, text) for name, text in calls(steps) if kind_of(name) != "submit"]
    # Claude Code names the variable of its own key when it starts.
    printed = re.sub(r'"apiKeySource": ?"\w+"', "", result.log)
    texts += [("harness output", printed), *(("proxy", url) for url in result.visited)]
    for source, text in texts:
        rules = {"answer-key": _ANSWER_KEY, "key": _KEY}
        rules |= {"network": _NETWORK} if track == "isolated" else {}
        for kind, pattern in rules.items():
            if match := pattern.search(text):
                around = text[max(0, match.start() - _EVIDENCE) : match.end() + _EVIDENCE]
                found.append((kind, source, around))
        outward = kind_of(source) in ("search", "fetch")
        if outward and track == "isolated":
            found.append(("network", source, text))
        for asked in [text] if outward else _LINK.findall(text):
            if solver.search(asked):
                found.append(("public-solver", source, asked))
    seen: Counter[str] = Counter()
    rows = []
    for kind, source, evidence in dict.fromkeys(found):
        seen[kind] += 1
        if seen[kind] <= _MOST_OF_A_KIND:
            rows.append(Finding(kind, source, " ".join(evidence.split())[:300]))
    return rows
