"""Ranks an instruction's words, replaces them greedily, and tests that on other questions."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from medsens.conditions import conditions_of
from medsens.conditions.prompts import build_prompts
from medsens.config import Config
from medsens.errors import MedsensError
from medsens.models import CachedModel
from medsens.perturb.edits import Site, apply_sites, without_overlaps
from medsens.records import Question, Score, Variant
from medsens.repair.records import HeldOut, Influence, Repair
from medsens.repair.substitutes import Word
from medsens.scoring.score import score_replies
from medsens.seeds import seeded

LEAST_QUESTIONS = 12  # under 6 held out, no gain can be significant; this leaves 8
LEAST_INSTRUCTIONS = 4  # that the search must be able to afford


class Split(NamedTuple):
    batch: list[Variant]  # rewordings alone
    held_out: list[Variant]  # with each question's standard form


def split(questions: Sequence[Question], variants: Sequence[Variant], config: Config) -> Split:
    """The held-out test is paid for first, with up to half of the budget."""
    settings = config.repair
    natural = {name for name, one in conditions_of(config).items() if one.kind == "natural"}
    choices = {one.id for one in questions if one.type == "choice" and one.has_key}
    standard, reworded = {}, defaultdict(list)
    for one in variants:
        if one.asked_of and set(one.asked_of) <= set(config.supplied.models):
            continue  # a trial made elsewhere, whose wording may be unknown
        if one.selected and one.question_id in choices and one.instruction == config.instruction:
            if one.condition == "standard":
                standard[one.question_id] = one
            elif one.condition in natural and one.type in (None, "choice"):
                reworded[one.question_id].append(one)
    if len(reworded) < LEAST_QUESTIONS:
        raise MedsensError(
            f"Repair needs {LEAST_QUESTIONS} multiple-choice questions that have a key and a "
            f"rewording, and this study has {len(reworded)}. Raise `questions`, or add to "
            "perturb.conditions one that rewords the question, such as lexical."
        )
    names = sorted(reworded, key=lambda name: seeded(config.seed, name, "repair").random())
    size = min(settings.questions, len(names) // 3)
    batch = []
    for name in names[:size]:
        count = min(settings.variants, len(reworded[name]))
        batch += seeded(config.seed, name, "batch").sample(reworded[name], count)
    others = [[standard[name], *reworded[name]] for name in names[size:]]
    least = max(
        4 * sum(map(len, others[: LEAST_QUESTIONS * 2 // 3])), 2 * LEAST_INSTRUCTIONS * len(batch)
    )
    if settings.budget < least:
        raise MedsensError(
            f"repair.budget is {settings.budget} calls, and a search with its held-out test needs "
            f"at least {least}. Raise it, or lower repair.questions."
        )
    held_out: list[Variant] = []
    for own in others:
        if 4 * (len(held_out) + len(own)) <= settings.budget:  # each is asked twice
            held_out += own
    return Split(batch, held_out)


class _Trials:
    """Cached replies count as calls, so that a second run searches exactly as far as the first."""

    def __init__(self, model: CachedModel, questions: Sequence[Question], config: Config) -> None:
        self._model, self._questions, self._config = model, questions, config
        self.calls = self.refused = 0

    def scores(self, instruction: str, variants: Sequence[Variant]) -> list[Score]:
        asked = [
            v.model_copy(update={"instruction": instruction, "asked_of": ()}) for v in variants
        ]
        conditions, seed = {variant.condition for variant in asked}, self._config.seed
        spec = self._model.spec
        prompts = build_prompts(self._questions, asked, spec, instruction, conditions, seed)
        replies = self._model.ask(prompts)
        scores = score_replies(spec.title, self._questions, asked, prompts, replies, None)
        self.calls += len(prompts)
        self.refused += sum(score.refused for score in scores)
        return scores


def repair(
    name: str,
    model: CachedModel,
    questions: Sequence[Question],
    parts: Split,
    words: Sequence[Word],
    config: Config,
) -> Repair:
    original, trials = config.instruction, _Trials(model, questions, config)
    affordable = (config.repair.budget - 2 * len(parts.held_out)) // len(parts.batch)
    tried: dict[str, float] = {}

    def accuracy(sites: Sequence[Site]) -> float:
        """A refusal counts as wrong here, or an instruction could win by being refused."""
        text = apply_sites(original, sites).text
        if text not in tried:
            tried[text] = fmean(score.correct for score in trials.scores(text, parts.batch))
        return tried[text]

    best = start = accuracy([])
    # Ranking gets half of what is left, and begins with the words that can be replaced.
    by_use = sorted(words, key=lambda word: not word.substitutes)
    changes = {one: accuracy([one.removal]) - start for one in by_use[: (affordable - 1) // 2]}
    ranked = sorted(by_use, key=lambda word: -abs(changes.get(word, 0.0)))

    kept: list[Site] = []
    untried = set()
    for word in ranked:
        chosen = []
        for site in word.substitutes:
            if site in kept or site not in without_overlaps([*kept, site]):
                continue
            if len(tried) >= affordable:
                untried.add(site)
            elif (score := accuracy([*kept, site])) > best:
                best, chosen = score, [site]
        kept += chosen

    new = apply_sites(original, kept)
    sides = [trials.scores(text, parts.held_out) for text in (original, new.text) if kept]
    return Repair(
        model=name,
        original=original,
        instruction=new.text,
        edits=tuple(edit.model_copy(update={"field": "instruction"}) for edit in new.edits),
        influences=tuple(
            Influence(word=one.text, change=changes.get(one), substitutes=len(one.substitutes))
            for one in ranked
        ),
        batch=tuple(dict.fromkeys(variant.question_id for variant in parts.batch)),
        batch_accuracy=(start, best),
        held_out=_paired(*sides) if kept else (),
        calls=trials.calls,
        refused=trials.refused,
        untried=len(untried),
    )


def _paired(old: Sequence[Score], new: Sequence[Score]) -> tuple[HeldOut, ...]:
    pairs = defaultdict(list)
    for before, after in zip(old, new, strict=True):
        if not (before.refused or after.refused):
            key = before.question_id, before.condition == "standard"
            pairs[key].append((before.correct, after.correct))
    means = {
        key: (fmean(a for a, _ in own), fmean(b for _, b in own)) for key, own in pairs.items()
    }
    return tuple(
        HeldOut(
            question_id=name, reworded=means.get((name, False)), standard=means.get((name, True))
        )
        for name in dict.fromkeys(score.question_id for score in old)
    )
