"""What a study's models, conditions and metrics are called in tables and figures."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import PurePosixPath

from medsens.analysis import replies
from medsens.analysis.verdict_row import AGAINST_BASELINE, CONTROL
from medsens.conditions import CONDITIONS, PAPER_CONDITIONS, conditions_of
from medsens.config import Config
from medsens.records import DatasetInfo
from medsens.report.links import Links
from medsens.report.table import Column, Filters, Name, Row, Table, count
from medsens.report.words import METRICS, explained, listed, small, spaced

ALL_NATURAL = Name(replies.ALL_NATURAL, "All natural variants")
MEDFUZZ = Name("medfuzz", "Patient details added")
MODEL, CONDITION = Column("model", "Model"), Column("condition", "Condition")
METRIC, FAMILY, FLAGS = (Column(key, key.title()) for key in ("metric", "family", "flags"))
N = count("n", "n")
_OTHER_KINDS = {MEDFUZZ.key: "adversarial", AGAINST_BASELINE: "comparison"}


class Names:
    def __init__(
        self, config: Config, dataset: DatasetInfo, categories: Mapping[str, str] | None = None
    ) -> None:
        """`categories` has the plain name of each of MedFuzz's."""
        self.config, self.conditions, self.links = config, conditions_of(config), Links()
        titles = {name: config.spec(name).title for name in config.tested_models}
        uses = Counter(titles.values())
        self._titles = {name: name if uses[title] > 1 else title for name, title in titles.items()}
        self.bertscore_model = _last_part(config.scoring.bertscore_model)
        self.sentence_encoder = _last_part(config.scoring.sentence_encoder)
        self.dataset, self.categories = dataset, categories or {}
        self.question_set = f"Question set: {dataset.label}."
        if dataset.fallback:
            self.question_set += " It stands in for the requested set, which was out of reach."
        if dataset.model_written and "model-written" not in dataset.label.lower():
            self.question_set += " The questions are model-written."

    def model(self, name: str) -> Name:
        return Name(name, self._titles[name])

    def titles(self, names: Iterable[str]) -> str:
        return listed([self._titles[name] for name in names])

    def label(self, name: str) -> str:
        known = self.conditions.get(name) or CONDITIONS.get(name)
        if name == AGAINST_BASELINE:
            baseline = str(self.config.verdict.baseline)
            return f"Against {self._titles.get(baseline) or PurePosixPath(baseline).name}"
        return known.label if known else dict([ALL_NATURAL, MEDFUZZ]).get(name, name)

    def plain(self, name: str) -> str:
        """A condition in lay words."""
        known = self.conditions.get(name)
        return (known.plain if known else "") or spaced(self.label(name))

    def condition(self, name: str) -> Name:
        """Conditions beyond the paper's are marked with their kind."""
        known = self.conditions.get(name)
        if not known or name in PAPER_CONDITIONS or known.kind == "baseline":
            return Name(name, self.label(name))
        origin = "custom, " if known.from_user else ""
        return Name(name, f"{known.label} ({origin}{known.kind})")

    def family(self, condition: str, name: str) -> Name:
        if condition == AGAINST_BASELINE:
            return Name(name, self.label(name))
        known = self.conditions.get(condition)
        words = {CONTROL: "a neutral remark", **(known.when if known else self.categories)}
        return Name(name, words.get(name, spaced(name)))

    def keeps_worst(self, condition: str) -> bool:
        return condition in self.conditions and self.conditions[condition].combine == "worst"

    def condition_notes(self, shown: Collection[str]) -> list[str]:
        worst = ", so noise alone makes it look worse; the verdict allows for that"
        return [
            f"{one.label}: {small(one.plain or 'the worst reply')}{worst * self.keeps_worst(name)}."
            for name, one in self.conditions.items()
            if name in shown and (one.plain or self.keeps_worst(name))
        ]

    @property
    def perturbed(self) -> list[str]:
        return [name for name, one in self.conditions.items() if one.kind != "baseline"]

    @property
    def cells(self) -> list[tuple[str, str]]:
        """Each model under the standard condition and each perturbed one."""
        return [(m, c) for m in self.config.models for c in ("standard", *self.perturbed)]

    @property
    def paper_applies(self) -> bool:
        """Whether the study has the paper's questions or one of its models."""
        specs = map(self.config.spec, self.config.models)
        alike = self.dataset.name == "medmcqa" or any(spec.paper_name for spec in specs)
        return alike and self.config.report.published

    def metric(self, name: str, condition: str = "") -> Name:
        if name == "accuracy" and self.keeps_worst(condition):
            return Name(name, "Accuracy of the worst reply")
        scorer = {"bertscore": self.bertscore_model, "use": self.sentence_encoder}.get(name)
        return Name(name, f"{METRICS[name]} ({scorer})" if scorer else METRICS[name])

    def about(self, model: str, condition: str) -> Row:
        """The cells that most rows open with."""
        return {MODEL: self.model(model), CONDITION: self.condition(condition)}

    def table(
        self,
        title: str,
        rows: Iterable[Row],
        notes: Sequence[str] = (),
        where: Filters | None = None,
    ) -> Table:
        """A table that stands alone: it explains its terms, and names the questions and encoders.

        `where` picks its rows' cases, where no column does.
        """
        rows = list(rows)
        bare = Table(title, rows)
        named = {cell.key for row in rows for cell in row.values() if isinstance(cell, Name)}
        texts = [title, *notes, *(column.label for column in bare.shown_columns)]
        texts += [text for row in bare.shown_rows for text in row]
        notes = [*notes, *self.condition_notes(named), *explained(texts), self.question_set]
        constants: Row = {Column("question_set"): self.dataset.label}
        keys = named | {column.key for column in bare.columns}
        if self.config.scoring.similarity and keys & {"bertscore", "use", "use_self"}:
            notes.append(self.encoders)
            constants[Column("bertscore_model")] = self.bertscore_model
            constants[Column("sentence_encoder")] = self.sentence_encoder
        links = [dict(self.links.of(row, where or {})) for row in rows]
        return Table(title, [row | self._kind_of(row) | constants for row in rows], notes, links)

    def _kind_of(self, row: Row) -> Row:
        if not isinstance(cell := row.get(CONDITION), Name):
            return {}
        known = self.conditions.get(cell.key) or CONDITIONS.get(cell.key)
        kind = known.kind if known else _OTHER_KINDS.get(cell.key, "natural")
        return {Column("condition_kind"): kind}

    @property
    def encoders(self) -> str:
        return (
            f"BERTScore ({self.bertscore_model}) and cosine ({self.sentence_encoder}, in place of "
            "the USE score) measure how like the key and its explanation a reply's text is."
        )


def _last_part(model_id: str) -> str:
    """A Hub id's name; for an address that ends in a version, the name before it too."""
    parts = PurePosixPath(model_id).parts
    return "/".join(parts[-2:] if model_id.rstrip("/").split("/")[-1].isdigit() else parts[-1:])
