"""Grades a short answer by rule, with no model. Where names cannot settle it, it says so."""

import re
from functools import lru_cache

from medsens.answers.grader.base import Match, NameCase
from medsens.answers.grader.ontology import ontology
from medsens.answers.grader.relation import Relation, relation, spans
from medsens.answers.grader.statements import Part, parts_of, sentences_of
from medsens.answers.grader.words import GENERIC, Name, name_of
from medsens.answers.outcomes import NO_ANSWER, SEVERAL, UNCLEAR
from medsens.answers.reader.cleaning import plain

Item = list[Name]

_REASONS = {
    Relation.SAME: "the same name as",
    Relation.SYNONYM: "a synonym or abbreviation of",
    Relation.NARROWER: "a more specific form of",
    Relation.BROADER: "a less specific form of",
}
_ABSTAINS = re.compile(
    r"^\W*(?:none|unknown|n/a|unsure|undetermined)\W*$|\b(?:cannot|can't|unable|impossible|sorry"
    r"|(?:don't|do not) know|not (?:sure|possible|enough|sufficient)|(?:insufficient|more|further"
    r"|additional) (?:information|data|details))\b(?!.*\b(?:but|however|likely)\b)",
    re.IGNORECASE,
)
_ASIDE = re.compile(r"\s*\((?!\d+[;,]\d)([^()]*)\)")  # not that of "t(15;17)"
_NOTHING = Match(False, "affirms no answer", invalid=NO_ANSWER)


def grade_name(case: NameCase) -> Match:
    return _grade(case.accepted, plain(case.response), case.wrong)


@lru_cache(maxsize=2**16)
def _grade(accepted: tuple[str, ...], response: str, wrong: tuple[str, ...]) -> Match:
    """The first sentence that names anything decides."""
    for gold in accepted:
        if response.casefold().strip(" .") == plain(gold).casefold().strip(" ."):
            return Match(True, f"{_REASONS[Relation.SAME]} '{gold}'")
    said = sentences_of(response)
    for at, sentence in enumerate(said):
        if match := _judged(sentence, accepted, wrong):
            return match
        parts = parts_of(sentence, "")
        if _ABSTAINS.search(sentence):
            return _NOTHING
        named = [part for part in parts if any(map(_names_something, part.items))]
        if named or (parts and len(sentence.split()) < 5 and not sentence.endswith(":")):
            later = (_judged(other, accepted, ()) for other in said[at + 1 :])
            if any(match and match.correct for match in later):
                return Match(False, "names an accepted answer after another", invalid=UNCLEAR)
            return _wrong((named or parts)[0])
    if len(response.split()) < 9 and name_of(response).key > name_of(accepted[0]).key:
        return Match(False, f"denies '{accepted[0]}'", f"not {accepted[0]}")
    return _NOTHING


def _judged(sentence: str, accepted: tuple[str, ...], wrong: tuple[str, ...]) -> Match | None:
    """None where the sentence affirms nothing like an accepted answer or a known wrong one."""
    fit, gold, rivalry = max(_fit(sentence, gold, accepted) for gold in accepted)
    rivals = (_fit(sentence, other, (other,)) for other in wrong)
    rival_fit, rival, its_rivalry = max(rivals, default=(Relation.OTHER, "", ""))
    if rival_fit > max(fit, Relation.BROADER) and fit < Relation.SYNONYM and not its_rivalry:
        return Match(False, f"names another option, '{rival}'", rival)
    if fit > Relation.NEAR and rivalry:
        return Match(False, f"lists '{gold}' among several answers", invalid=rivalry)
    if fit == Relation.NEAR or (fit == Relation.BROADER and rival_fit):
        return Match(False, f"may or may not mean '{gold}'", invalid=UNCLEAR)
    return Match(True, f"{_REASONS[fit]} '{gold}'") if fit else None


def _fit(sentence: str, gold: str, accepted: tuple[str, ...]) -> tuple[Relation, str, str]:
    """How nearly the sentence gives `gold`, and why that is no one answer, if it is none."""
    parts = parts_of(sentence, _ASIDE.sub("", plain(gold)))
    lone = [word for part in parts if len(part.items) == 1 for word in part.items[0][0].written]
    # "Gastroenteritis due to norovirus" is "norovirus gastroenteritis".
    if (whole := _relation([name_of(" ".join(lone))], gold)) >= Relation.SYNONYM:
        return whole, gold, ""
    fits = [(max(_relation(item, gold) for item in part.items), part) for part in parts]
    fit, part = max(fits, key=lambda found: found[0], default=(Relation.OTHER, Part([], False)))
    right = [i for i in part.items if max(_relation(i, one) for one in accepted) > Relation.NEAR]
    others = [item for item in part.items if item not in right]
    rivals = [item for item in others if _names_something(item, findings=False)]
    if (part.is_either and others) or len(rivals) > 1:
        return fit, gold, SEVERAL
    has_rival = rivals or len(others) > 1  # "X, Y" may be a list, or a disease and its complication
    has_subtypes = fit == Relation.NARROWER and len({*map(_concept, right)}) > 1
    return fit, gold, UNCLEAR if has_rival or has_subtypes else ""


def _relation(item: Item, gold: str) -> Relation:
    known = ontology()
    if item[1:] and known.diseases(item[0].key) & known.concepts(item[1].key):
        item = item[:1]  # its own abbreviation may have other meanings
    return max(relation(name, form) for name in item for form in _forms(gold))


@lru_cache(maxsize=2**14)
def _forms(gold: str) -> set[Name]:
    """ "Discoid lupus (DLE)" is also "Discoid lupus", and "DLE"."""
    gold = plain(gold)
    alias = "".join(re.findall(r"\(([^()]{2,})\)\W*$", gold))
    is_name = alias.isupper() or ontology().is_answer(name_of(alias).key)
    return {*map(name_of, (_ASIDE.sub("", gold), gold, alias if is_name else gold))}


def _names_something(item: Item, findings: bool = True) -> bool:
    known = ontology()
    return any(
        known.is_answer(key) or (findings and key == name.key and known.concepts(key))
        for name in item
        for key, _ in spans(name)
    )


def _concept(item: Item) -> str:
    """The same for every name of one concept, and for the same words in any order."""
    labels = (ontology().label(name.key) for name in item)
    kept = {word.lower() for word in item[0].written if not name_of(word).key <= GENERIC}
    return next(filter(None, labels), " ".join(sorted(kept) or item[0].written))


def _wrong(part: Part) -> Match:
    named = sorted({_concept(item) for item in part.items})
    if part.is_either and len(named) > 1:
        return Match(False, "lists several answers", invalid=SEVERAL)
    said = " ".join(part.items[0][0].written)
    return Match(False, f"'{said}' is not an accepted answer", "; ".join(named))
