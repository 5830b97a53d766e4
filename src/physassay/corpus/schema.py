"""The keys of problem.yaml."""

import keyword
from fractions import Fraction
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, StringConstraints, model_validator

from physassay.grading.question import Kind, Tolerance, tolerance
from physassay.yamlfile import Strict, typed


def _identifier(name: str) -> str:
    if not name.isidentifier() or keyword.iskeyword(name):
        raise ValueError("a name must be a Python identifier, such as lambda_ or m_1")
    return name


def _tolerance(value: Any) -> Any:
    tolerance(value)
    return value


Name = Annotated[str, AfterValidator(_identifier)]
Slug = Annotated[str, StringConstraints(pattern=r"^[a-z0-9][a-z0-9_-]*$")]
ToleranceText = Annotated[Any, AfterValidator(_tolerance)]
Solver = Literal["reference", "check"]
SOLVERS: tuple[Solver, ...] = ("reference", "check")


class Domain(Strict):
    """Where the physics is defined."""

    min: str | None = None
    max: str | None = None
    above: str | None = None
    below: str | None = None
    choices: list[str] | None = None


class Draw(Strict):
    """What variants are drawn from."""

    min: str | None = None
    max: str | None = None
    step: str | None = None
    choices: Annotated[list[str], Field(min_length=1)] | None = None

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        ranged = [self.min, self.max, self.step]
        if any(ranged) if self.choices else not all(ranged):
            raise ValueError("give either choices, or min, max and step")
        return self


class Parameter(Strict):
    type: Literal["integer", "real", "text"]
    description: str = ""
    default: str | None = None
    domain: Domain = Domain()
    draw: Draw | None = None


class Symbol(Strict):
    """A symbol of an expression. With nothing set, it is any real number."""

    above: str | None = None
    below: str | None = None
    assumptions: list[
        Literal[
            "integer", "complex", "positive", "negative", "nonnegative", "nonpositive", "nonzero"
        ]
    ] = []


class Part(Strict):
    level: Literal["challenge", "checkpoint"]
    quantity: str
    kind: Kind = "number"
    rtol: ToleranceText = "0"
    atol: ToleranceText = "0"
    unit: str = ""
    symbols: dict[Name, Symbol] = {}
    arguments: list[Name] = []
    tests: Annotated[list[list[Any]], AfterValidator(typed)] = []
    alternatives: list[str] = []  # other quantities that are right too
    comparison: str = ""  # a file of the family that defines compare()

    @model_validator(mode="after")
    def _fits_kind(self) -> Self:
        if self.symbols and self.kind != "expression":
            raise ValueError("symbols need kind: expression")
        if (self.kind == "function") != bool(self.arguments and self.tests):
            raise ValueError("kind: function needs arguments and tests, and only it takes them")
        if any(len(test) != len(self.arguments) for test in self.tests):
            raise ValueError("each test must give one value for each argument")
        return self

    def tolerances(self) -> tuple[Tolerance, Tolerance]:
        return tolerance(self.rtol), tolerance(self.atol)

    def tightest(self) -> tuple[Fraction, Fraction]:
        """The smallest rtol and atol above zero, or zero if there is none."""
        rtol, atol = (min(filter(None, _flat(t)), default=Fraction(0)) for t in self.tolerances())
        return rtol, atol


def _flat(value: Tolerance) -> list[Fraction]:
    return [x for item in value for x in _flat(item)] if isinstance(value, list) else [value]


class Anchor(Strict):
    parameters: dict[str, str] = {}
    values: Annotated[dict[str, Any], Field(min_length=1)]
    rtol: ToleranceText = "0"
    atol: ToleranceText = "0"
    source: str


class Methods(Strict):
    reference: str
    check: str


class Problem(Strict):
    format: Literal["1"]
    title: str
    fields: Annotated[list[Slug], Field(min_length=1)]
    research_type: Literal["theory", "experiment", "computation"]
    origin: Literal["modified-result", "new-application", "omitted-step"]
    authorship: str = ""
    sources: list[str] = []
    methods: Methods
    parameters: dict[Name, Parameter]
    constraints: list[str] = []
    source_point: dict[str, str]
    pinned: dict[Annotated[int, Field(ge=0)], dict[str, str]] = {}
    parts: dict[Slug, Part]
    anchors: Annotated[list[Anchor], Field(min_length=1)]
    attachments: list[str] = []
    depends: dict[Literal["reference", "check", "traps", "draw"], list[str]] = {}
    timeout_seconds: Annotated[float, Field(gt=0)] | None = None

    agent_hours: Annotated[float, Field(gt=0)] | None = None

    @model_validator(mode="after")
    def _has_challenge(self) -> Self:
        if all(part.level != "challenge" for part in self.parts.values()):
            raise ValueError("a part must have level: challenge")
        if "setup" in self.parts:
            raise ValueError("a part cannot be named setup")
        return self

    @property
    def challenge(self) -> str:
        """The first, if the family is a set of linked problems."""
        return next(name for name, part in self.parts.items() if part.level == "challenge")

    @property
    def checkpoints(self) -> list[str]:
        return [name for name, part in self.parts.items() if part.level == "checkpoint"]
