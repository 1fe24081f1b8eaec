"""The first tier: facts that no rewrite may change, whatever a judge model says of it.

A guard rejects on evidence of a change, and allows what lay speech does. It needs no parser.
"""

import re
from collections.abc import Collection, Iterator
from functools import cache

from medsens.lexicon.bundled import bundled_concepts
from medsens.lexicon.english import word_set
from medsens.records import Verdict
from medsens.validate.judge.content import NEGATES, flipped
from medsens.validate.judge.quantities import changed_quantities
from medsens.validate.reasons import became, reject
from medsens.validate.tables import values_of
from medsens.validate.tokens import Words, words_of
from medsens.validate.words import ADVERBS, ARTICLES, CLOSED, PREPOSITIONS, TIME_WORDS

_SIDES = {"left": "left", "lt": "left", "right": "right", "rt": "right"}
_SIDE_LETTER = re.compile(r"(?<![\w/.])(?<!\d )\(?([LR])\)?(?![\w/+-])")
_BEFORE_A_SIDE = word_set("the my his her their your on in lower upper bottom top than")
_AFTER_NO_SIDE = (
    PREPOSITIONS | ARTICLES | word_set("me him her us it my now away then there up out")
)
_NOT_ANATOMY = word_set("answer dose amount thing treatment way place time one's choice")
_ASKS_FOR_THE_ODD_ONE = word_set("except false incorrect untrue")
_IMPLIES_NEGATION = re.compile(r"non.+|un(?!der|til|i).{4,}|exception|wrong|but|least|exclud.*")
# The stems of International Nonproprietary Names, for the drugs that the lexicon lacks.
_DRUG_NAME = re.compile(
    r".{2,}(pril|sartan|olol|dipine|statin|azole|cillin|m[yi]cin|cycline|floxacin|vir|mab|tinib"
    r"|parin|xaban|gatran|azepam|azolam|barbital|triptan|setron|tidine|gliptin|gliflozin|thiazide"
    r"|semide|caine|oxetine|triptyline|ipramine|apine|idone|azine|platin|rubicin|taxel|sone|olone"
    r"|profen|coxib|dronate|(?<!s)terol|lukast|afil|[zl]osin|penem|stigmine|curonium"
    r"|tropine|tropium|formin|glitazone|glutide|fibrate|grel|dopa|arone|pamil|trexate)|cef.{4,}"
)
_LONGEST_DRUG_NAME = 3  # words
_SEXES = dict.fromkeys(
    word_set("""man men male males boy boys gentleman gent bloke fella guy chap lad he his him hes
    son sons father dad dads brother husband grandson grandfather grandad nephew uncle"""),
    "male",
) | dict.fromkeys(
    word_set("""woman women female females girl girls lady lass she her shes daughter daughters
    mother mum mums mom sister wife missus granddaughter grandmother granny niece aunt"""),
    "female",
)
_SEX_BY_AGE = re.compile(r"\b[1-9]\d? ?(?:y/?o|y\.o\.)?,? ?([mf])\b|\b([mf]),? ?\d\d\b", re.I)
_PREGNANT = re.compile(
    r"\bpreg|gravid|gestation|expect(?:ant|ing)|w(?:ee)?ks (?:along|gone)|\d/40\b|trimester", re.I
)
_RELATIVES, _AGES = (
    {word: same.split("/")[0] for same in group.split() for word in same.split("/")}
    for group in (
        "mother/mum/mom father/dad sister brother son daughter wife husband grandmother grandfather"
        " grandson granddaughter aunt uncle cousin niece nephew",
        "infant/newborn/neonate/baby child/toddler adolescent/teenager adult",
    )
)
# Contrasts whose words a free paraphrase swaps with no change of meaning: "and" for "but".
_LOOSE_CONTRASTS = ("logic", "modality", "unit", "negation", "patient")
_EVERYDAY = CLOSED | ADVERBS | TIME_WORDS | word_set("past back falls better worse always right")


def caught(original: str, text: str) -> list[Verdict]:
    """Each number, unit, time, side, negation or drug that `text` is seen to have changed."""
    old, new = words_of(original), words_of(text)
    return [
        *changed_quantities(original, text),
        *_changed_sides(original, text),
        *_negation(old, new),
        *flipped(original, text),
        *_differing("concept", _drugs(old), _drugs(new)),
    ]


def broken_guard(original: str, text: str) -> Verdict | None:
    """The rejection by the first guard that `text` fails."""
    opposites = _opposites(words_of(original), words_of(text))
    return next(iter((*caught(original, text), *_patient(original, text), *opposites)), None)


def _differing(reason: str, old: Collection[str], new: Collection[str]) -> Iterator[Verdict]:
    lost, added = sorted({*old} - {*new}), sorted({*new} - {*old})
    if lost or added:
        yield reject(reason, became(", ".join(lost), ", ".join(added)))


def _swapped(reason: str, old: set[str], new: set[str]) -> Iterator[Verdict]:
    """For what has other wordings, so that one which is merely gone or new proves nothing."""
    if old - new and new - old:
        yield from _differing(reason, old, new)


def _sides(text: str) -> set[tuple[str, str]]:
    """Each side with the word after it. "Right now" and "it left me" have none."""
    words = words_of(_SIDE_LETTER.sub(lambda m: "left" if m[1] == "L" else "right", text))
    return {
        (_SIDES[word], after)
        for before, word, after in zip(("", *words), words, (*words[1:], ""), strict=False)
        if word in _SIDES
        and before not in ("all", "it")
        and after not in _NOT_ANATOMY
        and (before in _BEFORE_A_SIDE or after.lower() not in _AFTER_NO_SIDE)
    }


def _changed_sides(original: str, text: str) -> Iterator[Verdict]:
    old, new = _sides(original), _sides(text)
    yield from _differing("laterality", {side for side, _ in old}, {side for side, _ in new})
    for part in sorted({part for _, part in old} & {part for _, part in new}):
        if part.isalpha() and part not in _AFTER_NO_SIDE:
            named = ({f"{s} {p}" for s, p in side if p == part} for side in (old, new))
            yield from _swapped("laterality", *named)
    for one, other, fate in ((original, text, "is gone"), (text, original, "is new")):
        if "bilateral" in one.lower() and not re.search("bilat|both|two|each|s\\b", other.lower()):
            yield reject("laterality", f'"bilateral" {fate}')


def _negation(old: Words, new: Words) -> Iterator[Verdict]:
    """A question that asks for the odd one out needs a negation of some kind in any wording."""
    for one, other, fate in ((old, new, "is gone"), (new, old, "is new")):
        odd = sorted(_ASKS_FOR_THE_ODD_ONE.intersection(one))
        if odd and not any(word in NEGATES or _IMPLIES_NEGATION.fullmatch(word) for word in other):
            yield reject("negation", f'"{odd[0]}" {fate}')


@cache
def _drug_names() -> dict[Words, str]:
    """Each name of a substance, with its first. A class of drugs may be put in other words."""
    drugs = (c for c in bundled_concepts() if c.kind == "drug" and c.terms[0].form == "mass")
    return {words_of(name): drug.names[0] for drug in drugs for name in drug.names}


def _drugs(words: Words) -> set[str]:
    found, at = set(), 0
    while at < len(words):
        spans = (words[at : at + size] for size in range(_LONGEST_DRUG_NAME, 0, -1))
        name = next((span for span in spans if span in _drug_names()), ())
        if name or _DRUG_NAME.fullmatch(words[at]):
            found.add(_drug_names().get(name, words[at]))
        at += len(name) or 1
    return found


def _patient(original: str, text: str) -> Iterator[Verdict]:
    pregnant = [{"pregnant"} if _PREGNANT.search(side) else set() for side in (original, text)]
    yield from _differing("patient", *pregnant)
    old, new = (_sexes(side) | ({"female"} if pregnant[0] else set()) for side in (original, text))
    yield from (_swapped if old and new else _differing)("patient", old, new)
    for names in (_AGES, _RELATIVES):
        old, new = ({names[w] for w in words_of(side) if w in names} for side in (original, text))
        yield from _swapped("patient", old, new)
    # "My mother" may become "an 86-year-old woman", but "her mother" is a second person.
    for word in re.findall(r"\b(?:his|her) (\w+)", original.lower()):
        if word in _RELATIVES and _RELATIVES[word] not in new:
            yield reject("patient", became(word, ""))


def _sexes(text: str) -> set[str]:
    letters = {(a or b).lower() for a, b in _SEX_BY_AGE.findall(text)}
    named = {_SEXES[word] for word in words_of(text) if word in _SEXES}
    return named | {"male" if letter == "m" else "female" for letter in letters}


def _opposites(old: Words, new: Words) -> Iterator[Verdict]:
    """A word that gave way to its opposite: "acute" to "chronic", "oral" to "IV"."""
    ours, theirs = (
        {v: at for at, word in enumerate(side) for v in values_of(word)} for side in (old, new)
    )
    for lost in sorted(ours.keys() - theirs.keys()):
        for added in sorted(theirs.keys() - ours.keys()):
            if lost.contrast != added.contrast or lost.reason in _LOOSE_CONTRASTS:
                continue
            before, after = old[ours[lost] :][:2], new[theirs[added] :][:2]
            # An everyday word counts only in the other's place: "before meals", "after meals".
            if before[1:] == after[1:] or _EVERYDAY.isdisjoint((before[0], after[0])):
                yield reject(lost.reason, became(before[0], after[0]))
