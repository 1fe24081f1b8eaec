"""Writes a study's wordings.jsonl."""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path

from medsens.conditions import CONDITIONS, conditions_of
from medsens.conditions.baseline import BASELINES, whole_pairs
from medsens.conditions.review import review_folder, reviewed
from medsens.config import Config
from medsens.config.load import parse_config
from medsens.errors import MedsensError
from medsens.files.text import notice
from medsens.records import Question, Variant, read_records
from medsens.supplied.frozen import Wording, asked_in, frozen_rows, read_asked, write_frozen

FILE = "wordings.jsonl"
VARIANTS = "variants/variants.jsonl"


def is_own_input(config: Config) -> bool:
    """Whether the study is given its own wordings.jsonl, which it must then never write."""
    own = Path("results", config.study, FILE)
    return Path(config.wordings or "").expanduser().resolve() == own.resolve()


def freeze(
    path: str | Path, variants: Sequence[Variant], sample: Sequence[Question], config: Config
) -> None:
    rows = _rows(variants, sample, config)
    if not is_own_input(config):
        write_frozen(path, rows)
    elif _by_id(asked_in(rows)) != _by_id(read_asked(path)):
        raise MedsensError(
            f"{path} is both this study's `wordings` and its record of what it asks, and the "
            "config or a review now asks something else. Copy the file out of results/, and "
            "name the copy."
        )


def freeze_stored(study_dir: Path, config: Config, path: Path) -> None:
    """For a study that was stored with variants/variants.jsonl alone."""
    write_frozen(path, _rows(*stored_variants(study_dir), config))


def copy_frozen(study_dir: Path, config: Config, path: Path) -> None:
    """Writes what a stored study asked. `config` serves where the study never finished."""
    if (study_dir / FILE).is_file():
        shutil.copyfile(study_dir / FILE, path)
    elif (study_dir / VARIANTS).is_file():
        if (manifest := study_dir / "manifest.json").is_file():
            settings = json.loads(manifest.read_bytes())["config"]
            settings["curves"]["skip"] = []  # the manifest defines only the models that ran
            config = parse_config(settings)
        freeze_stored(study_dir, config, path)
    else:
        raise MedsensError(f"{study_dir} has no wordings yet. Run the study, or `medsens review`.")


def check_reviewed(study_dir: Path, config: Config) -> None:
    """A set must not be frozen without the verdicts that were written since it was made."""
    if (study_dir / VARIANTS).is_file():
        variants, sample = stored_variants(study_dir)
        now = reviewed(variants, review_folder(config.study), sample, config.read.encoding)
        if whole_pairs(now) != variants:
            raise MedsensError("A review sheet has new verdicts. Run `medsens review` first.")


def keep_unfrozen(study_dir: Path, config: Config) -> None:
    """Before a run replaces the variants of a study that has no wordings.jsonl."""
    kept = study_dir / "earlier-wordings.jsonl"
    if (study_dir / VARIANTS).is_file() and not ((study_dir / FILE).exists() or kept.exists()):
        copy_frozen(study_dir, config, kept)
        notice(
            f"The wordings that this study asked before are kept in {kept}. Today's rules may make "
            "others; name that file under `wordings` to ask only what the cache has."
        )


def stored_variants(study_dir: Path) -> tuple[list[Variant], list[Question]]:
    sample = read_records(study_dir / "questions" / "sample.jsonl", Question)
    return read_records(study_dir / VARIANTS, Variant), sample


def _rows(variants: Sequence[Variant], sample: Sequence[Question], config: Config) -> list[Wording]:
    conditions = {k: v for k, v in conditions_of(config).items() if k not in BASELINES}
    conditions |= {"levels": CONDITIONS["levels"]} if config.curve_models else {}
    kinds = {name: condition.kind for name, condition in conditions.items()}
    own = [name for name, condition in conditions.items() if condition.from_user]
    return list(frozen_rows(variants, sample, config.instruction, kinds, own))


def _by_id(variants: Sequence[Variant]) -> dict[str, Variant]:
    return {variant.id: variant for variant in variants if variant.selected}
