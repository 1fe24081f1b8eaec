"""How the name that a reply gives stands to an accepted one."""

from enum import IntEnum
from functools import lru_cache

from rapidfuzz.distance import DamerauLevenshtein

from medsens.answers.grader.ontology import Key, ontology
from medsens.answers.grader.words import DETAILS, GENERIC, OPPOSITES, USUAL, Name, stems

# Mondo files these under the disease whose word they share.
_FALSE_FRIENDS = stems("pulmonary portal intracranial ocular heat insipidus")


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
    missing, added = _unmatched(gold, said), _unmatched(said, gold)
    is_numbered = all(any(len(w) == 1 or w.isdigit() for w in own) for own in (missing, added))
    is_opposed = any(missing & group and added & group for group in OPPOSITES)
    if not (said.words and gold.words) or is_numbered or is_opposed:
        return Relation.OTHER
    if said.key == gold.key or "".join(said.words) == "".join(gold.words):
        # With figures or opposites, the order counts: a left to right shunt.
        has_order = (
            any(len(gold.key & group) > 1 for group in OPPOSITES) or "".join(gold.words).isdigit()
        )
        return Relation.NEAR if has_order and said.words != gold.words else Relation.SAME
    if known.concepts(said.key) & known.concepts(gold.key) or _shortens(said, gold):
        return Relation.SYNONYM
    mine, theirs = known.diseases(said.key), known.diseases(gold.key)
    is_kind = theirs & known.above(mine) and not (len(gold.key) == 1 and added & _FALSE_FRIENDS)
    if not (missing or added):
        return Relation.NEAR if mine and theirs and not is_kind else Relation.SYNONYM
    if not missing and (is_kind or added <= DETAILS):
        return Relation.NARROWER
    if missing <= USUAL and added <= DETAILS:
        return Relation.BROADER
    return Relation.OTHER if _are_apart(said, gold, missing, added) else Relation.NEAR


def _shortens(said: Name, gold: Name) -> bool:
    """As "PE" and "E. coli" do."""
    initials = "".join(word[0] for word in gold.written).upper()
    return said.written == (initials,) or said.words == (gold.words[0][:1], *gold.words[1:])


def _are_apart(said: Name, gold: Name, missing: Key, added: Key) -> bool:
    """Two names that the ontology knows and does not relate, or two with nothing alike."""
    known = ontology()
    mine, theirs = ({c for key in name.runs for c in known.concepts(key)} for name in (said, gold))
    own, accepted = known.diseases(said.key), known.diseases(gold.key)
    is_known = [bool(known.concepts(name.key, may_abbreviate=False)) for name in (said, gold)]
    if all(is_known) and missing and added:
        return not (accepted & known.above(own) or own & known.above(accepted))
    is_alike = gold.key - missing - GENERIC - DETAILS or known.concepts(gold.key) & (
        mine | known.above(mine)
    )
    # A disease by a name that is not listed, or letters that may stand for anything.
    may_rename = (own and known.above(theirs) and not accepted) or any(
        w[1:].isupper() for w in said.written
    )
    return any(is_known) and not (is_alike or may_rename)


def _unmatched(name: Name, other: Name) -> Key:
    return frozenset(w for w in name.key - GENERIC if not any(_is_same(w, o) for o in other.key))


def _is_same(one: str, other: str) -> bool:
    """A long word may have one slip, unless that makes it another medical word."""
    known = ontology()
    is_slip = min(len(one), len(other)) > 6 and DamerauLevenshtein.distance(one, other) == 1
    is_synonym = known.concepts(frozenset([one]), False) & known.concepts(frozenset([other]), False)
    return one == other or bool(is_synonym) or (is_slip and not {one, other} <= known.words)
