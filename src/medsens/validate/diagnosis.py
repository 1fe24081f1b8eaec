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
from medsens.validate.words import LABEL_HEADS, MODALS, may_be_verb, participle_of

_TENSED = frozenset({"was", "were", "had", "did", "will"})


def diagnose(first: Sentence, second: Sentence, restored: Words) -> Verdict:
    """`restored` is the second sentence with its harmless replacements undone."""
    lost, gained = _only_in(first.words, restored), _only_in(restored, first.words)
    gone, new = _content(lost, gained), _content(gained, lost)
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
    if reason := opposed(gone, new) or _guarded(changed):
        return reason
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
    has_verb = any(map(may_be_verb, moved[1:-1]))
    return _guarded(moved) or ("role" if has_verb and not changed else "unexplained")


def _guarded(words: Words) -> str | None:
    """The first reason under which a clinical contrast lists one of the words."""
    listed = {value.reason for word in words for value in listed_values(word)} - {"look_alike"}
    return next((reason for reason in REASONS if reason in listed), None)


def _content(words: Words, other: Words) -> Words:
    """Less the grammar, and any verb that only became a participle, as it does with voice."""
    verbs = {verb for word in other for verb in lemmas(word, "VERB")}
    shared = verbs.intersection(verb for word in words + other for verb in participle_of(word))
    return tuple(w for w in words if w not in GRAMMAR and shared.isdisjoint(lemmas(w, "VERB")))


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
