"""How the name that a reply gives stands to an accepted one."""

from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from itertools import product

from rapidfuzz.distance import DamerauLevenshtein

from medsens.answers.grader import words
from medsens.answers.grader.ontology import Key, ontology
from medsens.answers.grader.words import Name

_LONGEST_SPAN = 6  # words
# Mondo files these under the disease whose word they share.
_FALSE_FRIENDS = words.stems("pulmonary portal intracranial ocular heat insipidus")


class Relation(IntEnum):
    OTHER = 0
    NEAR = 1  # it may be the same, and names cannot settle that
    BROADER = 2  # it leaves out only what the bare name is taken to mean
    NARROWER = 3
    SYNONYM = 4
    SAME = 5


@lru_cache(maxsize=2**17)
def relation(said: Name, gold: Name) -> Relation:
    known = ontology()
    if not (said.words and gold.words) or _is_opposed(said, gold):
        return Relation.OTHER
    if said.key == gold.key or "".join(said.words) == "".join(gold.words):
        return Relation.SAME
    if known.concepts(said.key) & known.concepts(gold.key):
        return Relation.SYNONYM
    missing, added = _unmatched(gold, said), _unmatched(said, gold)
    if missing and said.written[0].isupper() and not said.words[1:]:  # a STEMI is an infarction
        said = words.name_of(known.label(said.key) or said.written[0])
        missing, added = _unmatched(gold, said), _unmatched(said, gold)
    if any(missing & group and added & group for group in words.QUALIFIERS + words.OPPOSITES):
        return Relation.OTHER
    by_words = None if (missing | added) & words.ALTERING else _by_words(said, gold, missing, added)
    return by_words or _by_ontology(said, gold, missing, added)


def _by_words(said: Name, gold: Name, missing: Key, added: Key) -> Relation | None:
    """Where one name has all the words of the other."""
    known = ontology()
    mine, theirs = known.diseases(said.key), known.diseases(gold.key)
    is_kind = theirs & known.above(mine) and not (len(gold.key) == 1 and added & _FALSE_FRIENDS)
    missing, added = missing - words.GENERIC, added - words.GENERIC
    if not (missing or added):
        return Relation.NEAR if mine and theirs and not is_kind else Relation.SYNONYM
    if not missing and (is_kind or added <= words.DETAILS):
        return Relation.NARROWER
    return Relation.BROADER if missing <= words.USUAL and added <= words.DETAILS else None


def _by_ontology(said: Name, gold: Name, missing: Key, added: Key) -> Relation:
    """Two names that it knows and keeps apart are two answers. So are two with nothing alike."""
    known = ontology()
    mine, theirs = ({d for k, _ in spans(n) for d in known.diseases(k)} for n in (said, gold))
    own, accepted = known.diseases(said.key), known.diseases(gold.key)
    is_known = [bool(known.concepts(name.key)) for name in (said, gold)]
    if accepted & known.above(own) or own & known.above(accepted):
        return Relation.NEAR
    if (all(is_known) and missing and added) or missing | added <= words.ALTERING:
        return Relation.OTHER
    is_alike = gold.key - missing - words.GENERIC - words.DETAILS or accepted & known.above(mine)
    may_rename = own and theirs and not accepted  # a disease, by a name that is not listed
    return Relation.NEAR if is_alike or may_rename or not any(is_known) else Relation.OTHER


def _is_opposed(said: Name, gold: Name) -> bool:
    """By their numbers and letters, or where "high" and "low" change places."""
    figures = [[w for w in name.words if len(w) == 1 or w[:1].isdigit()] for name in (said, gold)]
    if all(figures) and not any(" ".join(a) in " ".join(b) for a, b in (figures, figures[::-1])):
        return True
    return any(
        pair <= gold.key & said.key and _after(said, pair) != _after(gold, pair)
        for pair in words.OPPOSITES
    )


def _after(name: Name, pair: Key) -> set[tuple[str, ...]]:
    return {name.words[at : at + 2] for at, word in enumerate(name.words) if word in pair}


def spans(name: Name) -> Iterator[tuple[Key, range]]:
    for start in range(len(name.words)):
        for end in range(start + 1, min(start + _LONGEST_SPAN, len(name.words)) + 1):
            yield frozenset(name.words[start:end]), range(start, end)


@lru_cache(maxsize=2**16)
def _meanings(name: Name) -> list[tuple[Key, set[str], set[str]]]:
    """Each run of words, with what it may stand for, and how it is shortened: "PE", "E. coli"."""
    found = []
    for key, places in spans(name):
        first, *more = written = [name.written[at] for at in places]
        # Within a longer text, "all" and "men" are ordinary words.
        may_be_short = first.isupper() or len(places) == len(name.words)
        meanings = ontology().concepts(key, may_be_short)
        own = {" ".join(written).lower()} if may_be_short else set()
        short = {"".join(word[0] for word in written), f"{first[0]} {' '.join(more)}"}
        found.append((key, meanings | own, {one.lower() for one in short if more}))
    return found


def _unmatched(name: Name, other: Name) -> Key:
    """The words of `name` that `other` has in no form."""
    matched = {word for word in name.words if any(_is_same_word(word, w) for w in other.words)}
    for (key, meanings, short), (their_key, theirs, their_short) in product(
        _meanings(name), _meanings(other)
    ):
        # "Lupus" may mean systemic lupus, but not within "cutaneous lupus".
        is_synonym = meanings & theirs and not their_key < key & other.key
        if is_synonym or short & theirs or meanings & their_short:
            matched |= key
    return name.key - matched


def _is_same_word(one: str, other: str) -> bool:
    """A long word may have one slip, unless that makes it another medical word."""
    is_slip = min(len(one), len(other)) > 6 and DamerauLevenshtein.distance(one, other) == 1
    return one == other or (is_slip and not {one, other} <= ontology().words)
