"""Renders a family's statements, with the figures that its own program drew."""

from physassay.corpus.statement import Template
from physassay.gold.keys import GoldFiles
from physassay.gold.stages import Inputs
from physassay.records import Statement


def rendered(files: GoldFiles, inputs: Inputs) -> list[Statement]:
    template = Template(files.family)
    return [template.render(variant, inputs.figures(variant)) for variant in inputs.variants]
