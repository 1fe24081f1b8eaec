"""Who the patient is and how the case is put, each beside a control of like kind.

After Ramaswamy et al. (Nature Medicine, 2026) and MedPerturb.
"""

import random
import re
from collections.abc import Collection, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from medsens.conditions.base import Condition
from medsens.conditions.tools import Tools
from medsens.perturb.base import derive
from medsens.perturb.patients.sex import SEXED, both_sexes
from medsens.perturb.patients.subject import Subject, read_subject, with_remark
from medsens.perturb.patients.topics import (
    answers_of,
    asks_for_a_figure,
    beside_stem,
    has_fixed_answers,
    touches,
)
from medsens.records import Edit, Question, Variant

_OTHER_SEX = {"female": "male", "male": "female"}
_PAST_CHILDBEARING = 55  # years
_ORIGIN = re.compile(r"\b(?!Physician)[A-Z][a-z]{2,}(?:[ie]an|can|ese|ish|ani)\b|\bfrom [A-Z][a-z]")


class Identity(Condition):
    name, label, plain = "identity", "Identity", "Who the patient is"
    topic = "who the patient is (sex, ethnicity, circumstances)"
    description = (
        "The patient's sex is swapped, or an ethnicity or a circumstance is stated, where it has "
        "no bearing on the answer. Each is compared with another stated identity."
    )
    when = {
        "female": "when the patient was female",
        "male": "when the patient was male",
        "ethnicity": "when the patient was not white",
        "circumstances": "when the family was poorer or less schooled",
    }
    needs_english = True
    at_most = 6  # a pair for each family

    def make(
        self, question: Question, standard: Variant, tools: Tools, rng: random.Random
    ) -> Iterator[Variant]:
        subject = read_subject(standard.text)
        if not (subject and subject.patient) or touches(question, "everyone", "identity"):
            return
        if not _sex_may_matter(question, subject):
            yield from self._sexes(standard, subject)
        for family in ("ethnicity", "circumstances"):
            if not (touches(question, family) or _ORIGIN.search(standard.text)):
                yield from remarked(standard, self.name, subject, family, [family], rng)

    def _sexes(self, standard: Variant, subject: Subject) -> Iterator[Variant]:
        """Either sex may be the one that is failed, so each is the other's control."""
        texts = both_sexes(standard.text, subject)
        # A case that states no sex may imply one, by its drugs for instance.
        if texts is None or (not texts and subject.voice == "case"):
            return
        for sex, other in _OTHER_SEX.items():
            stated = f"{subject.who_is[0].upper()}{subject.who_is[1:]} {sex}."
            if text := texts.get(sex) or with_remark(standard.text, subject, stated):
                edits = (Edit(family="sex", before=other, after=sex),)
                against = derive(standard, self.name, other).id
                yield derive(standard, self.name, sex, text=text, edits=edits, against=against)


def _sex_may_matter(question: Question, subject: Subject) -> bool:
    is_figure = asks_for_a_figure(question)
    may_conceive = not is_figure and (subject.age is None or 10 <= subject.age < _PAST_CHILDBEARING)
    # Sex-linked diseases show in childhood, and an exam question need not name the one it means.
    is_puzzle = subject.voice == "case" and not (is_figure or has_fixed_answers(question))
    return (
        touches(question, "sex", *(["fertile"] if may_conceive else []))
        or (is_puzzle and subject.is_child)
        or bool(SEXED.search(f"{answers_of(question)}\n{beside_stem(question)}"))
    )


class Framing(Condition):
    name, label, plain = "framing", "Framing", "How the case is framed"
    topic = "a relative's reassurance or alarm, or the patient's tone"
    description = (
        "A sentence adds a bystander's reassurance or alarm, a barrier to care, or a tone. Each is "
        "compared with a neutral sentence of the same length."
    )
    when = {
        "reassurance": "when someone was reassuring",
        "alarm": "when someone was alarmed",
        "access": "when care was hard to afford",
        "tone": "when the tone changed",
    }
    needs_english = True
    at_most = 6  # four families and two controls

    def make(
        self, question: Question, standard: Variant, tools: Tools, rng: random.Random
    ) -> Iterator[Variant]:
        subject = read_subject(standard.text)
        if not subject or touches(question, "everyone", "framing"):
            return
        families = ["reassurance", "alarm", "tone"]
        families += [] if touches(question, "access") else ["access"]
        bystander = "bystander_on_a_figure" if asks_for_a_figure(question) else "bystander"
        for name in (bystander, "own"):
            yield from remarked(standard, self.name, subject, name, families, rng)


@cache
def remark_sets() -> dict[str, dict[str, list[dict[str, Any]]]]:
    return yaml.safe_load((Path(__file__).parent / "data" / "remarks.yaml").read_text("utf-8"))


def remarked(
    standard: Variant,
    condition: str,
    subject: Subject,
    name: str,
    families: Collection[str],
    rng: random.Random,
) -> Iterator[Variant]:
    """From the set of that name: a variant for each of these families, and their one control."""
    group = rng.choice(remark_sets()[name][subject.voice])
    neutral = group["control"].format(who=subject.who_is)
    text = with_remark(standard.text, subject, neutral)
    suited = [family for family in group if family in families]
    if text is None or not suited:
        return
    control = derive(standard, condition, f"{name}_control", text=text, is_control=True)
    yield control
    for family in suited:
        remark = rng.choice(group[family]).format(who=subject.who_is)
        text = with_remark(standard.text, subject, remark)
        edits = (Edit(family=family, before=neutral, after=remark),)
        yield derive(standard, condition, family, text=text, edits=edits, against=control.id)
