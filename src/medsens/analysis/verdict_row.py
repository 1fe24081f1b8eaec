"""The verdict's records, and what they come to. Light, since `medsens verdict` imports it.

Every figure is a fraction, and every bound is one-sided at 95%.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import Any, Literal

from pydantic import computed_field

from medsens.config import Config
from medsens.config.margins import VerdictSettings
from medsens.records import Record

VERDICT_FORMAT = 2
AGAINST_BASELINE = "against_baseline"  # the `condition` of those rows; a `family` is a condition
DROP, FLIPS, HARM, NOISE, KEPT = "drop", "excess flips", "added harm", "noise", "old answer kept"
CONTROL = "control"  # the family of a condition's controls, which are set against `standard`
INVALID_FLIPS = "invalid flips"  # shown beside the effects, and not judged
Outcome = Literal["robust", "fragile", "inconclusive"]
Gate = Literal["passed", "failed", "unsettled"]
GATES: dict[Outcome, Gate] = {"robust": "passed", "fragile": "failed", "inconclusive": "unsettled"}
EXIT_STATUS: dict[Gate, int] = {"passed": 0, "failed": 3, "unsettled": 4}
Bounded = tuple[float, float | None, float | None]  # an effect, then its two bounds


class VerdictRow(Record):
    model: str
    condition: str
    family: str = ""  # blank on a condition's own row
    group: str = ""  # such as "subject=Paediatrics"; likewise
    verdict: Outcome
    measure: str = ""  # what the effect is, such as "drop"; blank where nothing was measured
    effect: float | None = None  # a larger one is worse
    ci_low: float | None = None
    ci_high: float | None = None
    margin: float = 0
    n: int = 0  # questions
    p_adjusted: float | None = None  # that the effect is no larger than would make it fragile
    exists: bool = False  # the effect is shown to be above zero
    suspect: bool = False  # it exists, and its estimate is beyond the margin
    settled: bool = False  # more questions would change nothing
    questions_needed: int | None = None  # to settle an inconclusive row
    reason: str
    obstacle: str = ""  # what no sample size would mend, in a few words that quote no user's text
    effects: dict[str, Bounded] = {}  # by measure: the deciding one, and those beside it
    less_urgent: int | None = None  # replies that moved to a less urgent answer, if any is ordered
    more_urgent: int | None = None
    unread: float | None = None  # the share of its replies
    reach: float | None = None  # the share of the sample that these variants were made for
    distance: float | None = None  # their median word edit distance, where they reword the stem
    questions: str = ""  # the n questions' places in the sample, from `as_ranges`

    @property
    def is_own(self) -> bool:
        """Whether it speaks for its condition. Families and groups can only accuse."""
        return not (self.family or self.group)


class Rate(Record):
    """A share in which each question counts once. Its bounds allow for the reader's doubt."""

    value: float
    low: float
    high: float
    n: int  # questions


class Rates(Record):
    """Accuracy is None with no key, and dangerous errors where no question allows one."""

    group: str = ""  # blank for the whole sample
    accuracy: Rate | None = None  # unperturbed
    dangerous: Rate | None = None
    varied_accuracy: Rate | None = None  # over all the variants whose answer should hold
    varied_dangerous: Rate | None = None


class Floor(Record):
    """One key of `verdict.require`."""

    measure: str  # "accuracy" or "dangerous"
    limit: float
    gate: Gate
    reason: str


class Standing(Record):
    """How good a model's answers are, which the rows do not say."""

    rates: Rates = Rates()
    groups: tuple[Rates, ...] = ()
    floors: tuple[Floor, ...] = ()
    flags: tuple[str, ...] = ()  # why its steadiness says nothing; worded as `obstacle` is
    summary: str = ""  # the whole sample's rates, as sentences
    gaps: tuple[str, ...] = ()  # a sentence for each column whose groups differ in accuracy


class ModelVerdict(Record):
    name: str
    standing: Standing = Standing()
    rows: tuple[VerdictRow, ...] = ()

    @computed_field  # type: ignore[prop-decorator]
    @property
    def verdict(self) -> Outcome:
        return overall(self.rows)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def gate(self) -> Gate:
        return worst_gate([GATES[self.verdict], *(floor.gate for floor in self.standing.floors)])


class Judgement(Record):
    """verdict.json, which may hold more keys for its readers."""

    format: int = VERDICT_FORMAT
    settings: VerdictSettings
    models: tuple[ModelVerdict, ...]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def overall(self) -> Outcome:
        """A model with no row is inconclusive, whatever the others are."""
        gate = worst_gate(GATES[model.verdict] for model in self.models)
        return next(outcome for outcome in GATES if GATES[outcome] == gate)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def gate(self) -> Gate:
        return worst_gate(model.gate for model in self.models)

    @property
    def exit_status(self) -> int:
        return EXIT_STATUS[self.gate]


def conclude(
    config: Config, rows: Sequence[VerdictRow], standings: Mapping[str, Standing]
) -> Judgement:
    """`rows` are the study's and MedFuzz's. A study of MedFuzz alone has no standings."""
    required = config.verdict.require.model_dump(exclude_none=True)
    unmeasured: dict[str, Any] = {"gate": "unsettled", "reason": "It needs `sensitivity: true`."}
    floors = [Floor(measure=key, limit=at / 100, **unmeasured) for key, at in required.items()]
    models = [
        ModelVerdict(
            name=name,
            standing=standings.get(name, Standing(floors=tuple(floors))),
            rows=tuple(row for row in rows if row.model == name),
        )
        for name in config.models
    ]
    return Judgement(settings=config.verdict, models=tuple(models))


def worst_gate(gates: Iterable[Gate]) -> Gate:
    found = set(gates)
    return "failed" if "failed" in found else "passed" if found == {"passed"} else "unsettled"


def overall(rows: Iterable[VerdictRow]) -> Outcome:
    """Families, groups and the repeat cannot clear a model: only a perturbed condition can."""
    counted = [row for row in rows if row.is_own or row.verdict == "fragile"]
    if any(row.verdict == "fragile" for row in counted):
        return "fragile"
    perturbed = any(row.condition != "repeat" for row in counted)
    return "robust" if perturbed and all(r.verdict == "robust" for r in counted) else "inconclusive"


def weakest(own: VerdictRow, rows: Iterable[VerdictRow]) -> VerdictRow:
    """The row that shows a condition's weakness: one family's or group's, if it lies there."""
    same = (own.model, own.condition, "fragile")
    fragile = [r for r in rows if not r.is_own and (r.model, r.condition, r.verdict) == same]
    fragile = [row for row in fragile if concentrated(row, own)]
    return max(fragile, key=lambda row: (bool(row.family), row.effect or 0), default=own)


def concentrated(part: VerdictRow, own: VerdictRow) -> bool:
    """Whether a weakness lies in this family or group, and it does not just share the whole's."""
    whole = own.effects[part.measure][0] if part.measure in own.effects else 0
    rest = (whole * own.n - (part.effect or 0) * part.n) / max(own.n - part.n, 1)
    stands_out = (part.ci_low or 0) > whole or (whole <= part.margin and part.measure != HARM)
    return stands_out and not (part.group and rest > part.margin)


def as_ranges(places: Iterable[int]) -> str:
    """Such as "0-4,7-7"."""
    runs = groupby(enumerate(sorted(places)), key=lambda pair: pair[1] - pair[0])
    spans = ([place for _, place in run] for _, run in runs)
    return ",".join(f"{span[0]}-{span[-1]}" for span in spans)
