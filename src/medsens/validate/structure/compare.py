"""Decides whether two sentences differ only in harmless structure.

Each rule turns a sentence into other ways to say it, its readings. Two sentences agree when the
rules lead both to one reading. A rule's docstring is its example.
"""

from functools import lru_cache
from itertools import pairwise

from medsens.lexicon.files import patterns
from medsens.validate.structure import clauses, questions
from medsens.validate.tables import DATA
from medsens.validate.tokens import Words
from medsens.validate.words import ARTICLES, NEGATIONS

# A sentence's spaced words, and whether a phrase was put back in it. That forgets where the phrase
# ended, so two different sentences could meet through it: only one side of a pair may do so.
Reading = tuple[str, bool]

_MOST_STEPS = 3
_MOST_READINGS_PER_STEP = 150
CONSTRUCTIONS = DATA / "constructions.txt"
_RULES = (clauses.without_it_cleft, clauses.unfronted, clauses.active_voice, clauses.imperative)
QUESTION_RULES = (questions.all_except, *_RULES)


def same_structure(first: Words, second: Words, asking: bool) -> bool:
    ours: set[tuple[Words, bool]] = set()
    theirs: set[tuple[Words, bool]] = set()
    # Most rewrites are one step from their original, and deeper readings cost far more.
    for steps in range(_MOST_STEPS + 1):
        for found, words in ((ours, first), (theirs, second)):
            readings = _readings(words, asking, steps)
            found.update((_compared(text, asking), moved) for text, moved in readings)
        if any((key, False) in theirs or (key, not moved) in theirs for key, moved in ours):
            return True
    return False


@lru_cache(maxsize=512)
def _readings(words: Words, asking: bool, steps: int) -> tuple[Reading, ...]:
    """The readings that are exactly so many rules away."""
    if steps == 0:
        text = " ".join(word for word in words if word not in ARTICLES)
        for frame in patterns(CONSTRUCTIONS, "frames") * asking:
            text = frame.respaced(text)
        return ((text.replace("which following", "which") if asking else text, False),)
    named = patterns(CONSTRUCTIONS, "questions") * asking + patterns(CONSTRUCTIONS, "sentences")
    found: dict[Reading, None] = {}
    for text, moved in _readings(words, asking, steps - 1):
        for rule in QUESTION_RULES if asking else _RULES:
            found |= {(changed, moved or rule is clauses.unfronted): None for changed in rule(text)}
        found |= {(new, moved): None for rule in named if (new := rule.respaced(text)) != text}
        if len(found) >= _MOST_READINGS_PER_STEP:
            break
    return tuple(found)


def _compared(text: str, asking: bool) -> Words:
    """Without punctuation, and without a question's frame."""
    words = tuple(text.split())
    kept = questions.without_frame(words) if asking else words
    # A comma counts only where it cuts a negation off from what follows.
    return tuple(
        word
        for before, word in pairwise(("", *kept))
        if word not in (",", ":", "-") or before in NEGATIONS
    )
