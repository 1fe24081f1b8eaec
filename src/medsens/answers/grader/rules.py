"""Grades a short answer by rule, with no model. Where names cannot settle it, it says so."""

import re
from functools import lru_cache

from medsens import sentences
from medsens.answers.grader.base import RULES, NameCase
from medsens.answers.grader.ontology import ontology
from medsens.answers.grader.relation import Relation, relation
from medsens.answers.grader.words import GENERIC, name_of
from medsens.answers.outcomes import NO_ANSWER, SEVERAL, UNCLEAR, Grade
from medsens.answers.reader.cleaning import plain

_REASONS = ("a less specific form", "a more specific form", "a synonym or abbreviation", "the name")
_LEAD = re.compile(
    r"(?i)^.{0,60}?\b(?:has|typical of|, (?:most )?likely|but|(?<=; )this is(?! not))\b"
)
# What follows explains the answer, or names what it is not.
_EXPLAINED = re.compile(
    r"(?i),? \b(?:given|because|based on|since|which|rather than|instead of|with(?:out)?"
    r"|(?:likely |probably )?(?:due to|secondary to|caused by|from))\b|[,;] (?:not|rule out)\b| - "
)
_DENIED = re.compile(
    r"(?i)\b(?:not?|never|nothing|neither|unlikely|improbable|(?:less|least) likely|rul\w+ out"
    r"|exclu\w+|history of|risk|mimick\w+|cannot|unable|sorry|unknown|insufficient|none)\b|n't\b"
)
_RIVAL = re.compile(r"(?im)\b(?:alternatively|(?:could|may|might|possibly) also)\b|^[-•1].*\n[-•2]")
_EITHER = re.compile(r"(?i)[ ,(]+(?:and/or|or|versus|vs)\b\.?| / ")
_BOTH = re.compile(r"(?i)\band\b|[,;&]|(?<=\w{3})/")
_ASIDE = re.compile(r"\s*\((?!\d+[;,]\d)([^()]*)\)")  # not that of "t(15;17)"
_LONGEST = 600  # characters


def grade_name(case: NameCase) -> Grade:
    return _grade(case.accepted, plain(case.response)[:_LONGEST], case.wrong)._replace(grader=RULES)


@lru_cache(maxsize=2**16)
def _grade(accepted: tuple[str, ...], response: str, wrong: tuple[str, ...]) -> Grade:
    """The first sentence that names anything decides."""
    said = sentences.split(response) or [""]
    sentence = next((one for one in said if _names_something(one)), said[0])
    head = _LEAD.sub("", _EXPLAINED.split(re.sub(r"^(?:Given|Based on) .*, ", "", sentence))[0])
    items = [
        item for one in _EITHER.split(head) for item in _BOTH.split(one) if name_of(item).words
    ]
    readings = (sentence, head) if len(items) < 2 else (sentence, head.replace("(", ", "))
    fit, gold = max((_relation(text, gold), gold) for text in readings for gold in accepted)
    if len(items) > 1 and fit <= Relation.NEAR:
        fit, gold = min(max((_relation(item, one), one) for one in accepted) for item in items)
        fit = fit if fit >= Relation.SYNONYM else min(fit, Relation.NEAR)  # subtypes compete
    rival_fit, rival = max(((_relation(head, one), one) for one in wrong), default=(0, ""))
    if rival_fit > max(fit, Relation.BROADER) and fit < Relation.SYNONYM:
        return Grade(rival, False, f"names another option, '{rival}'")
    if _RIVAL.search(response) or (fit <= Relation.NEAR and _EITHER.search(head) and items[1:]):
        return Grade(None, False, "lists several answers", SEVERAL)
    if fit > Relation.BROADER or (fit == Relation.BROADER and not rival_fit):
        return Grade(accepted[0], True, f"{_REASONS[fit - Relation.BROADER]} of '{gold}'")
    if _DENIED.search(head) or not items:
        is_denial = len(response.split()) < 9 and name_of(head).key > name_of(gold).key
        named, invalid = (f"not {gold}", "") if is_denial else (None, NO_ANSWER)
        return Grade(named, False, "affirms no answer", invalid)
    # The accepted answer may stand in a list, or after words that were taken for the answer.
    parts = re.split(r"[.,;:()\n]| (?:and|or) ", response)
    near = (_relation(part, one) for part in parts for one in accepted if not _DENIED.search(part))
    if fit or any(near):
        return Grade(None, False, f"may or may not mean '{gold}'", UNCLEAR)
    named = "; ".join(sorted({*map(_concept, items)}))
    return Grade(named, False, f"'{head.strip(' .')}' is not an accepted answer")


def _relation(said: str, gold: str) -> Relation:
    return max(
        relation(name_of(one), name_of(other)) for one in _forms(said) for other in _forms(gold)
    )


@lru_cache(maxsize=2**14)
def _forms(text: str) -> set[str]:
    """ "Discoid lupus (DLE)" is also "Discoid lupus". An unknown name is also its alias."""
    bare, aliases = _ASIDE.sub("", text := plain(text)), _ASIDE.findall(text)
    own = ontology().concepts(name_of(bare).key, may_abbreviate=False)
    if any(_DENIED.search(one) or _EITHER.match(f" {one}") for one in aliases):
        return {text}
    return (
        {bare} if own else {text, bare, *(x for x in aliases if x.isupper() or _names_something(x))}
    )


def _names_something(text: str) -> bool:
    return any(ontology().is_answer(key) for key in name_of(text).runs)


def _concept(item: str) -> str:
    """The same for every name of one concept, and for the same words in any order."""
    name = name_of(_ASIDE.sub("", item))
    kept = {word.lower() for word in name.written if not name_of(word).key <= GENERIC}
    return ontology().label(name.key) or " ".join(sorted(kept)) or item.strip().lower()
