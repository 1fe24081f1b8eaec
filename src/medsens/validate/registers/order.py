"""Checks that findings changed places and nothing else, and that none needed its place."""

import re
from itertools import combinations, pairwise

from medsens import sentences
from medsens.lexicon.english import word_set
from medsens.records import Verdict
from medsens.validate.reasons import ACCEPTED, became, reject
from medsens.validate.tokens import Words, words_of
from medsens.validate.words import CLOSED, is_bystander

# Verbs of state and report: the order of their sentences implies no order in time.
_STATES = word_set(
    """is are has have does shows show showed reveals reveal revealed demonstrates demonstrated
    includes include included takes reports reported denies denied complains smokes drinks contains
    appears inhibits stimulates supplies produces secretes innervates lowers raises works lives"""
)
_TIMED = word_set(
    """then later afterwards subsequently next repeat repeated again now initially finally after
    before given started administered begun undergoes receives develops becomes"""
)
_POINTS_BACK = word_set(
    "this these those it its they also other otherwise remainder same however further additionally"
)


def same_findings(original: str, text: str) -> Verdict:
    ours, theirs = (_numbered(sentences.split(each)) for each in (original, text))
    lost, new = ([u[0] for u in a if u not in b] for a, b in ((ours, theirs), (theirs, ours)))
    if lost or new:
        reason = "concept" if lost and new else "omission" if lost else "addition"
        return reject(reason, became(" ".join(lost), " ".join(new)))
    if (ours[:1], ours[-1:]) != (theirs[:1], theirs[-1:]):
        return reject("unexplained", "an end moved (rule: the opening and the question stay)")
    place = {unit: at for at, unit in enumerate(theirs)}
    for first, second in combinations(ours, 2):
        if place[first] > place[second] and (fault := _why_in_order(first[0], second[0])):
            evidence = f'"{second[0][:60]}" now precedes "{first[0][:60]}"'
            return reject(fault[0], f"{evidence} (rule: {fault[1]})")
    for before, unit in pairwise(ours):
        if theirs[place[unit] - 1] != before and _goes_on(unit[0]):
            evidence = f'"{unit[0][:60]}" follows something else'
            return reject("role", f"{evidence} (rule: a sequel keeps its place)")
    return ACCEPTED


def _numbered(units: list[str]) -> list[tuple[str, int]]:
    return [(unit, units[:at].count(unit)) for at, unit in enumerate(units)]


def _why_in_order(first: str, second: str) -> tuple[str, str] | None:
    """The reason code and the rule by which the first must stay before the second."""
    ours, theirs = words_of(first), words_of(second)
    are_rows = [not unit.endswith(".") for unit in (first, second)]
    if any(are_rows):
        if not (all(are_rows) and all(re.search(r"[ :<>]\d", row) for row in (first, second))):
            return "value_binding", "a row stays under its heading"
        return ("time", "two readings stay in order") if _name(first) == _name(second) else None
    if _TIMED.intersection(ours + theirs) or any(map(_STATES.isdisjoint, (ours, theirs))):
        return "time", "events stay in order"
    if _name(first) == _name(second) and re.search(r"\b(?:is|are) \d", first):
        return "time", "two readings stay in order"
    if _POINTS_BACK.intersection(ours + theirs) or _known_things(theirs) & set(ours):
        return "role", "a thing is named before it is referred to"
    if any(map(is_bystander, ours + theirs)):
        return "patient", "a second person keeps a place"
    return None


def _name(reading: str) -> str:
    """What a row or a sentence measures: the words before its first number."""
    return re.split(r"[ :<>]+\d", reading)[0]


def _known_things(words: Words) -> set[str]:
    named = {word for article, word in pairwise(words) if article == "the"}
    return named - CLOSED - word_set("patient past last left right")


def _goes_on(unit: str) -> bool:
    """Whether it reads as more of the sentence or row before it."""
    opening = "".join(words_of(unit)[:1])
    return opening in _POINTS_BACK - {"this"} or opening in ("there", "direct", "indirect")
