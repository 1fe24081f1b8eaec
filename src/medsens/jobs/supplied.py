"""Joins the variants that a study made to the wordings, replies and reviews that it was given."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from medsens.conditions import conditions_of
from medsens.conditions.baseline import BASELINES, is_sent, unperturbed, whole_pairs
from medsens.conditions.gather import with_replies
from medsens.conditions.review import review_folder, reviewed
from medsens.conditions.turns import joined
from medsens.config import Config
from medsens.errors import MedsensError
from medsens.models.runs import RunRecord
from medsens.perturb.base import standard_variant
from medsens.records import Question, Reply, Variant
from medsens.supplied.replies import SuppliedReply, check_ids, read_replies
from medsens.supplied.wordings import as_variants, logged_wordings, read_wordings, shipped_wordings


def gather(
    made: Sequence[Variant],
    everything: Sequence[Question],
    sample: Sequence[Question],
    config: Config,
) -> tuple[list[Variant], dict[str, list[Reply]]]:
    """Every variant of the sample, asked or not, and the imported replies by model."""
    given = _wordings(everything, sample, config)
    standards = {q.id: standard_variant(q, config.instruction) for q in sample}
    standards |= {v.question_id: v for v in given if v.condition == "standard"}
    given = [
        v for v in given if v.condition not in BASELINES and is_sent(v, standards[v.question_id])
    ]
    taken = {(v.question_id, v.condition) for v in given}  # these take the place of the study's own
    variants = [v for standard in standards.values() for v in unperturbed(standard, config)]
    baselines = list(variants)
    variants += (
        v
        for v in made
        if v.condition not in BASELINES and (v.question_id, v.condition) not in taken
    )

    def settled(own: list[Variant]) -> list[Variant]:
        return whole_pairs(reviewed(own, review_folder(config.study), sample, config.read.encoding))

    variants = settled(variants + given)
    if not config.replies:
        return variants, {}

    supplied = check_ids(read_replies(config.replies, config.read), everything)
    before = [v for v in _logged(supplied, everything, config) if v.question_id in standards]
    before = list({v.id: v for v in (*before, *given) if v.review != "dropped"}.values())
    after = settled(baselines + before)[len(baselines) :]
    answered = {(reply.question_id, reply.condition) for reply in supplied}
    for old, new in zip(before, after, strict=True):
        if old.review != new.review == "corrected" and (old.question_id, old.condition) in answered:
            raise MedsensError(
                f"A review corrects a wording of question '{old.question_id}' under "
                f"'{old.condition}', which an imported reply has answered. Drop it; or if the "
                "reply is to the corrected text, put that text in `wordings`."
            )
    return with_replies(variants, after, supplied, sample, config)


def _wordings(
    everything: Sequence[Question], sample: Sequence[Question], config: Config
) -> list[Variant]:
    if not config.wordings:
        return []
    rows = read_wordings(config.wordings, config.read)
    sampled = {question.id: question for question in sample}
    kinds = {name: one.kind for name, one in conditions_of(config).items()}
    kinds |= {"levels": "natural"} if config.curve_models else {}
    variants = [
        variant
        for variant in as_variants(rows, everything, config.instruction)
        if variant.question_id in sampled and variant.condition in kinds
    ]
    frozen = {row.wording_id for row in rows}
    return [
        v
        if v.id in frozen
        or not v.selected
        or kinds[v.condition] == "responsive"
        or shipped_wordings(config.wordings)
        else _guarded(v, sampled[v.question_id], config)
        for v in variants
    ]


def _guarded(wording: Variant, question: Question, config: Config) -> Variant:
    from medsens.validate.judge.guards import caught  # a frozen set loads no meaning check

    found = caught(joined(question).question, joined(wording.asked(question)).question)
    if not found:
        return wording
    return wording.model_copy(
        update=found[0]._asdict() | {"selected": not config.drop_rejected_wordings}
    )


def _logged(
    supplied: Sequence[SuppliedReply], everything: Sequence[Question], config: Config
) -> list[Variant]:
    logged = as_variants(logged_wordings(supplied), everything, config.instruction)
    for wording in logged:
        changes = config.supplied.conditions.get(wording.condition) == "responsive"
        if wording.answer is not None and not (changes or wording.type):
            raise MedsensError(
                f"replies: the log of '{wording.condition}' has another right answer to question "
                f"'{wording.question_id}' than the question set. If that is meant, list the "
                "condition's texts and answers in a `wordings` file."
            )
    return logged


def supplied_run(name: str, config: Config) -> RunRecord:
    digests = {
        path.name: hashlib.sha256(path.read_bytes()).hexdigest()
        for path in (Path(source.file).expanduser() for source in config.replies)
    }
    return RunRecord(
        id=name,
        backend="supplied",
        revision=None,
        dtype=None,
        identity={"files": digests},
        hardware=[],
        calls=0,
        cache_hits=0,
        seconds=0,
    )
