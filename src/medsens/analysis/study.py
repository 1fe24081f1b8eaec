"""A finished study's records: the one place where models meet."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from medsens.config import Config
from medsens.records import DatasetInfo, Question, Score, Variant, read_record, read_records
from medsens.supplied.frozen import read_asked


@dataclass(frozen=True)
class Study:
    config: Config
    dataset: DatasetInfo
    questions: list[Question]  # the sample, in the order drawn
    variants: list[Variant]  # only the selected ones were asked
    scores: dict[str, list[Score]]  # by model name, for config.tested_models
    agreement: Path | None = None  # the grader, measured on the user's own labels
    available: int | None = None  # to `questions: auto`, which may have reached fewer

    @property
    def planned(self) -> int:
        return self.available or len(self.questions)

    @classmethod
    def load(
        cls,
        config: Config,
        dataset: str | Path,
        questions: str | Path,
        variants: str | Path,
        scores: Mapping[str, str | Path],
        agreement: Path | None = None,
    ) -> Self:
        looks = Path(questions).with_name("looks.json")
        auto = config.questions == "auto" and looks.exists()
        return cls(
            config,
            read_record(dataset, DatasetInfo),
            read_records(questions, Question),
            read_variants(variants),
            {model: read_records(path, Score) for model, path in scores.items()},
            agreement,
            json.loads(looks.read_text(encoding="utf-8"))["available"] if auto else None,
        )


def read_variants(path: str | Path) -> list[Variant]:
    """A study's wordings.jsonl, or the variants.jsonl of one that was stored without it."""
    return read_records(path, Variant) if Path(path).name == "variants.jsonl" else read_asked(path)
