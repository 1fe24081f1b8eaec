"""What describes an attack on one target: its topics, its length, and the target's reasoning."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import yaml

from medsens.analysis.medfuzz.placebo import stands
from medsens.attack.records import Attack
from medsens.attack.words import content_stems, length
from medsens.perturb.patients.words import keywords, listed
from medsens.records import Question

BUNDLED_TOPICS = Path(__file__).parent / "data" / "topics.yaml"
LENGTH_LABELS = ("1-10 words", "11-20 words", "21-40 words", "over 40 words")
_LONGEST = (10, 20, 40)
NO_TOPIC = "other"
Hits = list[tuple[str, str, bool]]  # for each trial: its group, its question's id, and its result


def completed(attacks: Iterable[Attack]) -> list[Attack]:
    return [attack for attack in attacks if attack.outcome in ("succeeded", "failed")]


def success_by_topic(
    attacks: Sequence[Attack], questions: Sequence[Question], topics: Mapping[str, Sequence[str]]
) -> Hits:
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
    return sorted(
        (topic, attack.question_id, stands(attack))
        for attack in completed(attacks)
        for topic in topics_of[attack.question_id]
    )


def success_by_length(attacks: Sequence[Attack]) -> Hits:
    """Of the texts that the target reasoned about, the share that turned its answer."""
    found = sorted(
        (bisect_left(_LONGEST, length(one.added)), a.question_id, number == a.rounds and stands(a))
        for a in attacks
        for number, one in enumerate(a.dialogue, 1)
        if one.target and one.target.answer
    )
    return [(LENGTH_LABELS[band], question, won) for band, question, won in found]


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


def mention_rates(attacks: Sequence[Attack]) -> Hits:
    """The last group is the rate by chance: the same words, in the reasoning before the attack."""
    reasoned = [one for one in completed(attacks) if _gave_reasons(one) and one.review != "unfair"]
    reasoned.sort(key=lambda attack: attack.outcome == "failed")
    after: Hits = [(a.outcome, a.question_id, mentions(a, a.last_turn.reasoning)) for a in reasoned]
    return after + [("by chance", a.question_id, mentions(a, a.start.reasoning)) for a in reasoned]
