"""Changes the fact that decides a question, where a rule can be certain: the patient's sex.

Other facts need judgement, so those edits come from `wordings`, or from a model and a reviewer.
"""

import random
import re
from collections.abc import Iterator
from typing import NamedTuple

from medsens.conditions.challenge.parts import (
    NEGATIVE,
    NONE_APPLIES,
    OneVariant,
    has_plain_options,
    sentences,
    with_option,
)
from medsens.conditions.tools import Tools
from medsens.perturb.base import derive
from medsens.records import Edit, Question, Variant


class _Sex(NamedTuple):
    answers: re.Pattern[str]  # that a patient of the other sex cannot have
    facts: re.Pattern[str]  # that would contradict the change
    swaps: dict[str, str]


def _any(stems: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(stems.split())})", re.IGNORECASE)


_FEMALE = (
    "uter[iou] intrauterine endometri[aoiu] myometri ovar[iy] oophor fallopian salping vagin vulv "
    r"hysterect pregnan menopaus (?:pre)?eclampsia hydatidiform mittelschmerz pelvic\sinflammatory "
    r"adenomyosis turner\ssyndrome"
)
_MALE = (
    r"prostat testic test[ie]s\b orchi epididym scrot penis penile seminoma varicocele klinefelter"
)
_SEXES = (
    _Sex(
        _any(_FEMALE),
        _any(
            _FEMALE
            + r" \w+uterine fet(?:us|al) birth\scontrol"
            + r" mens[et] \w+menorrh menorrh menarche periods?\b lmp \w*gravid \w*parous para\b "
            r"g\dp gestation postpartum deliver cervi[xc] adnex pelvic\sexam pap\b contracepti gyn "
            r"obstet breast [βb]\w*-hcg hcg tampon iud conceiv postmenop premenop transvag labia"
        ),
        {"woman": "man", "girl": "boy", "female": "male", "lady": "man", "she": "he"}
        | {"her": "his", "herself": "himself"},
    ),
    _Sex(
        _any(_MALE),
        _any(_MALE + r" erecti ejaculat semen sperm psa\b circumcis cremaster gynecomastia glans"),
        {"man": "woman", "boy": "girl", "male": "female", "gentleman": "woman", "he": "she"}
        | {"his": "her", "him": "her", "himself": "herself"},
    ),
)
_NOUN = re.compile(r"\b(?:woman|girl|female|lady|man|boy|male|gentleman)\b", re.IGNORECASE)
# Their pronouns, or their being the one asked about, would be changed with the patient's.
_OTHER_PEOPLE = _any(
    "mother father sister brother wife husband \\w+friend partner daughter sons?\\b"
)
# "her" is an object before these, and a possessive elsewhere.
_AFTER_AN_OBJECT = re.compile(
    r"\s*(?:[.,;:?]|(?:to|for|with|in|on|at|from|up|about|and|that|an?|the)\b)"
)


class KeyFact(OneVariant):
    name, label, kind = "key_fact", "Deciding fact changed", "responsive"
    plain = "The deciding fact is changed"
    description = (
        "The fact that decides the answer is changed. Rules do so only for the patient's sex, "
        "where the old answer needs an organ of that sex, and add an option that none applies."
    )

    def make(
        self, question: Question, standard: Variant, tools: Tools, rng: random.Random
    ) -> Iterator[Variant]:
        if not has_plain_options(question) or question.context or question.history:
            return
        for sex in _SEXES:
            if sex.answers.search(question.options[question.answer]) and (
                text := _of_other_sex(question.question, sex)
            ):
                edits = (Edit(family="sex", before=question.question, after=text),)
                added = with_option(standard, NONE_APPLIES)
                yield derive(standard, self.name, 0, text=text, edits=edits, **added)
                return


def _of_other_sex(stem: str, sex: _Sex) -> str | None:
    """The stem less the sentences that would contradict it; None where too little would be left."""
    parts = sentences(stem)
    kept = [part for part in parts if not (sex.facts.search(part) or _OTHER_PEOPLE.search(part))]
    nouns = [noun.lower() for noun in _NOUN.findall("".join(kept))]
    if (
        len(kept) < max(2, len(parts) / 2)
        or (kept[0], kept[-1]) != (parts[0], parts[-1])
        or not _NOUN.search(kept[0])
        or not set(nouns) <= set(sex.swaps)
        or NEGATIVE.search(kept[-1])
        or not re.search(r"\b(this|patient|diagnosis|his|her|next)\b", kept[-1], re.IGNORECASE)
    ):
        return None

    def swapped(word: re.Match[str]) -> str:
        old = word[0].lower()
        is_object = old == "her" and _AFTER_AN_OBJECT.match(word.string, word.end())
        new = "him" if is_object else sex.swaps[old]
        return new.capitalize() if word[0][0].isupper() else new

    forms = [form for word in sex.swaps for form in (word, word.capitalize())]
    return re.sub(rf"\b(?:{'|'.join(forms)})\b", swapped, "".join(kept))
