"""The table of answer kinds. A new kind is a module here and a row below.

Loading any problem.yaml imports them all, so each imports its readers only when it needs them.
"""

from physassay.grading.kinds import choice, expression, formula, function, items, number

_ROWS = (
    number.Number(),
    expression.Expression(),
    function.Function(),
    formula.Formula(),
    choice.Choice(),
    items.Items(),
)
KINDS = {kind.traits.name: kind for kind in _ROWS}
