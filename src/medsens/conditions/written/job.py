"""Has the study's writer and judge make and check every written condition's candidates."""

from collections.abc import Sequence

from medsens.conditions.turns import joined
from medsens.conditions.written import judged_in, written_in
from medsens.config import Config
from medsens.errors import MedsensError
from medsens.lexicon.language import is_english
from medsens.models import CachedModel, open_in_study
from medsens.perturb.base import standard_variant
from medsens.records import Question, Variant
from medsens.validate.judge.calibration import calibrate
from medsens.validate.judge.model import Judge


def write_candidates(questions: Sequence[Question], config: Config) -> list[Variant]:
    """One model is open at a time, and the judge is tested before the writer is paid."""
    settings, to_judge = config.perturb, judged_in(config)

    def opened(name: str | None) -> CachedModel:
        return open_in_study(config, name or "", tested=False)

    if to_judge:
        with opened(settings.judge) as model:
            translations = any(condition.translates for condition in to_judge)
            try:
                score = calibrate(Judge(model.ask), model.spec.title, translations)
            except MedsensError:
                if model.unasked:  # the budget is spent, which is no fault of the judge's
                    return []
                raise
        print(score)

    english = [question for question in map(joined, questions) if is_english(question.question)]
    with opened(settings.paraphraser) as model:
        made = {one.name: one.write(english, config, model.ask) for one in written_in(config)}
    if (model.calls or model.cache_hits) and not model.unasked and not any(made.values()):
        raise MedsensError(
            f"{model.spec.title} wrote nothing usable: its replies were refused, cut off, "
            "unchanged or not in the form asked for. perturb.paraphraser must be a model that "
            "writes text and follows instructions, not an encoder."
        )

    standards = {q.id: standard_variant(q, config.instruction) for q in english}
    for condition in to_judge:
        pairs = [(standards[one.question_id], one) for one in made[condition.name]]
        shown = [(condition.shown(old), condition.shown(new)) for old, new in pairs]
        with opened(settings.judge) as model:
            broken = condition.guarded(pairs, config, model.ask)
            verdicts = Judge(model.ask).after_guards(shown, broken)
        passed, failed = {"checked_by": Judge.name, "detail": score}, {"checked_by": ""}
        made[condition.name] = [
            candidate.model_copy(
                update=verdict._asdict() | (passed if verdict.accepted else failed)
            )
            for candidate, verdict in zip(made[condition.name], verdicts, strict=True)
        ]
    return [candidate for candidates in made.values() for candidate in candidates]
