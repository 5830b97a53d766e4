"""Turns the prompt file of the user's own checkout of CritPt into templates of ours."""

from pathlib import Path

import jinja2
from jinja2 import meta
from jinja2.sandbox import SandboxedEnvironment

from physassay.errors import AssayError, shown
from physassay.formats.critpt.problems import BENCHMARK
from physassay.storage.files import read_text, write_text
from physassay.storage.yamlfile import Document
from physassay.workspace import Workspace

_FILE = "prompt_template_default.yaml"
_ABOVE = 4  # folders between a checkout and one of its challenges
_DEEPEST, _LONGEST = 10, 100_000
_BENCHMARKS = (BENCHMARK, f"{BENCHMARK}-answered")
_CODE = "\0"  # stands for the answer template until the text has been quoted
# The headings are those under which a challenge's own file has its text.
_QUESTION = """\
{% if setup %}
# Problem setup:
{{ setup }}

{% endif %}
{% for earlier in given %}
{% if earlier.question %}
## Subproblem {{ loop.index }}:

{{ earlier.question }}

{% endif %}
### Answer:

{{ earlier.gold }}

{% endfor %}
{{ "# Main problem:" if level == "challenge" else "## Subproblem %d:" % number }}

{{ question }}
{% if template %}

{{ template }}
{% endif %}
"""


def find(path: Path, required: bool) -> Path | None:
    """The file itself, or the one of the checkout that `path` is or lies in."""
    path = path.resolve()
    if required and path.is_file():
        return path
    places = [path / _FILE, *(f / "templates" / _FILE for f in (path, *path.parents[:_ABOVE]))]
    found = next(filter(Path.is_file, places), None)
    if required and not found:
        raise AssayError(f"{shown(path)}: has no templates/{_FILE}. Name a checkout of CritPt.")
    return found


def _rendered(name: str, pieces: dict[str, object], given: dict[str, str], depth: int = 0) -> str:
    """Each piece is a template that may name others."""
    if name in given:
        return given[name]
    if not isinstance(source := pieces.get(name), str):
        raise ValueError(f"it has no text under {name}")
    if depth > _DEEPEST:
        raise ValueError(f"{name} is part of itself, or nested more than {_DEEPEST} deep")
    environment = SandboxedEnvironment()
    for needed in meta.find_undeclared_variables(environment.parse(source)):
        given[needed] = _rendered(needed, pieces, given, depth + 1)
    if len(text := environment.from_string(source).render(given)) > _LONGEST:
        raise ValueError(f"{name} has more than {_LONGEST} characters")
    return text


def _quoted(text: str) -> str:
    """As a template that gives this very text."""
    return text.replace("{", '{{ "{" }}')


def converted(path: Path) -> dict[str, str]:
    """Our templates, by the names of their files."""
    pieces = Document(path).data
    try:
        one, two = (
            _quoted(_rendered("SYSTEM_PROMPT", pieces, {"PROMPT_SPECS_STYLE": style}))
            for style in ("one-step", "two-step")
        )
        fill = _rendered("PARSE_PROMPT", pieces, {"PROMPT_SPECS_ANSWER_CODE_TEMPLATE": _CODE})
        if _CODE not in fill:
            raise ValueError("PARSE_PROMPT has no place for the answer template")
    except (jinja2.TemplateError, ValueError, TypeError, ArithmeticError) as error:
        raise AssayError(
            f"{shown(path)}: not CritPt's prompt file: {error}. Restore it from the checkout."
        ) from None
    return {
        "system.md": f"{{% if steps == 1 %}}\n{one}\n{{% else %}}\n{two}\n{{% endif %}}\n",
        "question.md": _QUESTION,
        # Our template comes in a fence, and this prompt has its own.
        "fill.md": _quoted(fill).replace(
            _CODE, '{{ template.removeprefix("```python\\n").removesuffix("\\n```") }}'
        ),
    }


def installed(workspace: Workspace) -> dict[str, str]:
    files = (workspace.imported_prompts / BENCHMARK).glob("*.md")
    return {path.name: read_text(path) for path in files}


def may_be_in_use(workspace: Workspace) -> bool:
    """Whether challenges were imported before, and a model has been paid."""
    challenges = (workspace.private / "problems").glob(f"{BENCHMARK}-*")
    return any(challenges) and any(workspace.responses.glob("*.*/*.jsonl"))


def install(workspace: Workspace, templates: dict[str, str]) -> None:
    for benchmark in _BENCHMARKS:
        for name, text in templates.items():
            write_text(workspace.imported_prompts / benchmark / name, text)
