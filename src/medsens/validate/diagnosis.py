"""Names the fault in a rewrite that nothing explained. It never decides acceptance."""

from collections import Counter
from itertools import pairwise

from rapidfuzz.distance import OSA

from medsens.lexicon.english import lemmas
from medsens.records import Verdict
from medsens.validate.lexical.guards import GRAMMAR, NEGATING, opposed
from medsens.validate.lexical.numerals import is_number
from medsens.validate.reasons import REASONS, became, reject
from medsens.validate.tables import listed_values
from medsens.validate.tokens import Sentence, Words
from medsens.validate.words import BE, LABEL_HEADS, MODALS

_TENSED = frozenset({"was", "were", "had", "did", "will"})
_MOVABLE = ("laterality", "time", "route_frequency", "stage_type", "patient")


def diagnose(first: Sentence, second: Sentence, restored: Words) -> Verdict:
    """`restored` is the second sentence with its harmless replacements undone."""
    lost, gained = _only_in(first.words, restored), _only_in(restored, first.words)
    gone, new = _without_reinflected(_content(lost), _content(gained))
    if gone or new:
        reason = _reason_for_words(first.words, gone, new)
        return reject(reason, became(_as_written(first, gone), _as_written(second, new)))
    old_part, new_part = _differing(first.words, second.words)
    evidence = became(first.written(*old_part), second.written(*new_part))
    moved = first.words[slice(*_differing(first.words, restored)[0])]
    return reject(_reason_for_order(moved, lost + gained), evidence)


def _reason_for_words(original: Words, gone: Words, new: Words) -> str:
    changed = gone + new
    if NEGATING.intersection(changed):
        return "negation"
    if any(is_number(word) or word in ("minus", "+") for word in changed):
        labelled = any(head in LABEL_HEADS and word in gone for head, word in pairwise(original))
        return "stage_type" if labelled else "number"
    if reason := opposed(gone, new):
        return reason
    guarded = {value.reason for word in changed for value in listed_values(word)} - {"look_alike"}
    if guarded:
        return next(reason for reason in REASONS if reason in guarded)
    if not (gone and new):
        return "omission" if gone else "addition"
    if len(gone) == len(new) == 1 and OSA.normalized_distance(gone[0], new[0]) <= 0.4:
        return "look_alike"
    return "concept"


def _reason_for_order(moved: Words, changed: Words) -> str:
    """When the same words are there, but rearranged or with other grammar around them."""
    if "by" in changed:
        return "role"
    if _TENSED.intersection(changed):
        return "time"
    if MODALS.intersection(changed):
        return "modality"
    if NEGATING.intersection(moved):
        return "negation"
    if any(word[:1].isdecimal() and word != "1" and not word.endswith("th") for word in moved):
        return "value_binding"
    guarded = {value.reason for word in moved for value in listed_values(word)}
    if reason := next((reason for reason in _MOVABLE if reason in guarded), None):
        return reason
    has_verb = any(word in BE or lemmas(word, "VERB") for word in moved[1:-1])
    return "role" if has_verb and not changed else "unexplained"


def _content(words: Words) -> Words:
    return tuple(word for word in words if word not in GRAMMAR)


def _without_reinflected(gone: Words, new: Words) -> tuple[Words, Words]:
    """Leaves out a verb that only changed its form, as it does with voice."""
    ours, theirs = ({v for word in side for v in lemmas(word, "VERB")} for side in (gone, new))
    shared = ours & theirs
    if not any(word.endswith(("ed", "en", "wn")) for word in gone + new):
        return gone, new
    gone, new = (
        tuple(word for word in side if shared.isdisjoint(lemmas(word, "VERB")))
        for side in (gone, new)
    )
    return gone, new


def _only_in(words: Words, other: Words) -> Words:
    return tuple((Counter(words) - Counter(other)).elements())


def _as_written(sentence: Sentence, words: Words) -> str:
    places = {word: at for at, word in enumerate(sentence.words)}
    return " ".join(
        sentence.written(places[word], places[word] + 1) if word in places else word
        for word in words
    )


def _differing(first: Words, second: Words) -> tuple[tuple[int, int], tuple[int, int]]:
    shortest = min(len(first), len(second))
    start = next((i for i in range(shortest) if first[i] != second[i]), shortest)
    tail = next((i for i in range(shortest - start) if first[~i] != second[~i]), shortest - start)
    return (start, len(first) - tail), (start, len(second) - tail)
