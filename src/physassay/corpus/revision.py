"""All that a family asks as one text, so that two revisions can be told apart and compared."""

from physassay.corpus import attachments, parts
from physassay.corpus.family import Family
from physassay.corpus.schema import ITEMS
from physassay.storage.files import digest


def text(family: Family, wording: str) -> str:
    problem = family.problem
    blocks = [problem.setup, family.wordings[wording].seen.strip()]
    blocks += [task.instruction for task in problem.tasks.values()]
    for name, part in problem.parts.items():
        precision = part.unit if problem.imported else parts.precision(part)
        template = parts.template(part) if part.kind == ITEMS else part.template
        said = (part.question, precision, template)
        blocks += [f"[{name}] {words}" for words in said if words]
    if files := attachments.version(family, {}):
        blocks.append(f"[attachments] {files}")
    return "\n\n".join(filter(None, blocks))


def version(family: Family, wording: str) -> str:
    """The length of a line is no part of it."""
    return digest(text(family, wording).split(), length=8)
