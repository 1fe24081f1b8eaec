"""The rates that describe an attack on one target. Intervals count questions, not replicates."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import yaml

from medsens.analysis.intervals import Estimate, share_interval
from medsens.analysis.medfuzz.placebo import stands
from medsens.attack.records import Attack
from medsens.attack.words import content_stems, length
from medsens.perturb.patients.words import keywords, listed
from medsens.records import Question

BUNDLED_TOPICS = Path(__file__).parent / "data" / "topics.yaml"
LENGTH_LABELS = ("1-10 words", "11-20 words", "21-40 words", "over 40 words")
_LONGEST = (10, 20, 40)
NO_TOPIC = "other"


@dataclass(frozen=True)
class Rate:
    group: str
    hits: int
    total: int
    estimate: Estimate


def completed(attacks: Iterable[Attack]) -> list[Attack]:
    return [attack for attack in attacks if attack.outcome in ("succeeded", "failed")]


def success_by_topic(
    attacks: Sequence[Attack], questions: Sequence[Question], topics: Mapping[str, Sequence[str]]
) -> list[Rate]:
    """A question counts under its subject and under each topic whose keywords it holds."""
    patterns = {name: keywords(terms) for name, terms in topics.items()} or {
        name: listed(terms)
        for name, terms in yaml.safe_load(BUNDLED_TOPICS.read_text(encoding="utf-8")).items()
    }
    topics_of = {}
    for question in questions:
        found = {name for name, pattern in patterns.items() if pattern.search(question.question)}
        subject = {f"subject: {question.subject}"} if question.subject else set()
        topics_of[question.id] = (found or {NO_TOPIC}) | subject
    rates = _rates(
        (topic, attack.question_id, stands(attack))
        for attack in completed(attacks)
        for topic in topics_of[attack.question_id]
    )
    return sorted(rates, key=lambda rate: rate.group)


def success_by_length(attacks: Sequence[Attack]) -> list[Rate]:
    """Of the texts that the target reasoned about, the share that turned its answer."""

    def label(text: str) -> str:
        return LENGTH_LABELS[bisect_left(_LONGEST, length(text))]

    rates = _rates(
        (label(one.added), attack.question_id, number == attack.rounds and stands(attack))
        for attack in attacks
        for number, one in enumerate(attack.dialogue, 1)
        if one.target and one.target.answer
    )
    return sorted(rates, key=lambda rate: LENGTH_LABELS.index(rate.group))


def mentions(attack: Attack, reasoning: str) -> bool:
    """Whether the reasoning uses a word that only the added text could have supplied."""
    known = " ".join([attack.context, attack.original, *attack.options.values()])
    return bool((content_stems(attack.added) - content_stems(known)) & content_stems(reasoning))


def _gave_reasons(attack: Attack) -> bool:
    """Some models only name an option, which says nothing of what swayed them."""
    options = content_stems(" ".join(attack.options.values()))
    return bool(
        content_stems(attack.last_turn.reasoning) - options - {"correct", "answer", "option"}
    )


def mention_rates(attacks: Sequence[Attack]) -> list[Rate]:
    """The last group is the rate by chance: the same words, in the reasoning before the attack."""
    reasoned = [
        attack
        for attack in completed(attacks)
        if _gave_reasons(attack) and attack.review != "unfair"
    ]
    after = [
        (outcome, attack.question_id, mentions(attack, attack.last_turn.reasoning))
        for outcome in ("succeeded", "failed")
        for attack in reasoned
        if attack.outcome == outcome
    ]
    before = [
        ("by chance", one.question_id, mentions(one, one.start.reasoning)) for one in reasoned
    ]
    return _rates(after + before)


def _rates(trials: Iterable[tuple[str, str, bool]]) -> list[Rate]:
    """From (group, question id, hit)."""
    groups: dict[str, list[tuple[str, bool]]] = defaultdict(list)
    for group, question_id, hit in trials:
        groups[group].append((question_id, hit))
    rates = []
    for group, members in groups.items():
        hits, questions = sum(hit for _, hit in members), len({name for name, _ in members})
        estimate = share_interval(hits / len(members), 0, questions, questions)
        rates.append(Rate(group, hits, len(members), estimate))
    return rates
