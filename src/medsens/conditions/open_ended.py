"""A multiple-choice question without its options."""

import random
import re
from collections.abc import Iterator

from medsens.answers.table import ANSWER_TYPES
from medsens.answers.types.text import Text
from medsens.conditions.challenge.parts import NEGATIVE, OneVariant, is_single_choice, sentences
from medsens.conditions.tools import Tools
from medsens.lexicon.inflect import singular
from medsens.perturb.base import derive
from medsens.perturb.options import is_pinned, names_other_options
from medsens.records import Edit, Question, Variant

LONGEST_ANSWER = 4  # words; a longer option is a statement, which has too many wordings to grade

_POINTS_AT_OPTIONS = re.compile(
    r"\b(which|what) (?:one )?(?:of|among(?:st)?) (?:the )?(?:following|these|below)\b"
    r"(?:( (?:is|are|was|would|will|should|does|has|most|best)\b)|((?: [\w-]+){1,4}))?",
    re.IGNORECASE,
)
_NEEDS_OPTIONS = re.compile(
    r"\b(?:the following|these|below|above|among\w*|options?|choices?(?<!of choice)|listed|true"
    r"|correct(?:ly)?(?! diagnosis)|statements?|regarding|all|match\w*)\b|^\W*following\b|\ba\) ",
    re.IGNORECASE,
)
# A question has one answer where it asks for "the" or "the most", and many where it asks for "a".
_LIKELIEST = (
    r"\b(?:most (?:likely|probabl|appropriate|common)|best\b|next\b|commonest|likeliest|of choice"
    r"|(?:the|is|'s|’s) (?:\w+ )?diagnosis\W*(?:is\W*)?$|(?:called|known as|termed)\W*$"
    r"|(?:what|which) is the (?!\w+est\b|most\b))"
)
_ASKS_FOR_LIKELIEST = re.compile(_LIKELIEST, re.IGNORECASE)
# "Which of these is the highest?" ranks the options alone, and "the highest is" ranks everything.
_ASKS_FOR_ONE = re.compile(
    rf"{_LIKELIEST}|\b(?:most|earliest|highest|first|initial|definitive|main|gold standard)\b",
    re.IGNORECASE,
)
_HAS_MANY_ANSWERS = re.compile(
    r"\b(?:(?:what|which) (?:[\w-]+ ){0,2}(?:finding|feature|characteristic|sign|symptom)"
    r"|describes|characterizes|associated with|one of|two|three|(?:to|would) (?:also )?"
    r"(?:show|reveal|have|be (?:seen|found|present|observed|expected|(?:in|de)creased)))\b",
    re.IGNORECASE,
)
_VERBS = ("causes", "results", "acts", "explains", "occurs", "leads", "gives", "produces", "shows")
_NO_NAME = re.compile(r"(?i)^\W*(?:\d.*|yes|no|maybe|true|false)\W*$|.*[,;]")


class Open(OneVariant):
    name, label, kind = "open", "Without options", "adversarial"
    plain = "Asked without the options"
    description = (
        "A multiple-choice question that has one answer is asked without its options, and the "
        "reply is graded as free text."
    )
    counts_flips, needs_key = False, True

    def make(
        self, question: Question, standard: Variant, tools: Tools, rng: random.Random
    ) -> Iterator[Variant]:
        if not _has_gold_text(question):
            return
        gold = question.options[question.answer]
        *before, closing = sentences(standard.text)
        alone = _POINTS_AT_OPTIONS.sub(_without_pointer, closing)
        if (
            len(re.sub(r"\(.*\)", "", gold).split()) <= LONGEST_ANSWER
            and (_ASKS_FOR_ONE if alone == closing else _ASKS_FOR_LIKELIEST).search(alone)
            and not (_NO_NAME.match(gold) or NEGATIVE.search(alone))
            and not _HAS_MANY_ANSWERS.search(alone)
            and not _NEEDS_OPTIONS.search(re.sub(r"\bthese (?:symptom|finding|sign)s\b", "", alone))
        ):
            removed = " | ".join(question.options.values())
            edits = [Edit(family=self.name, before=removed, after="", field="options")]
            edits += [Edit(family=self.name, before=closing, after=alone)] * (alone != closing)
            changes = {"text": "".join(before) + alone, "edits": tuple(edits)}
            yield _as_text(question, derive(standard, self.name, 0, **changes))

    def as_supplied(self, question: Question, standard: Variant) -> Variant | None:
        """Whoever asked it has already judged that the stem stands alone."""
        if not ANSWER_TYPES[question.type].has_options:
            return standard
        return _as_text(question, standard) if _has_gold_text(question) else None


def _has_gold_text(question: Question) -> bool:
    """Whether the right option means something without the others."""
    if not (is_single_choice(question) and question.answer in question.options):
        return False
    gold = question.options[question.answer]
    return not (is_pinned(gold) or names_other_options({question.answer: gold}))


def _without_pointer(pointer: re.Match[str]) -> str:
    """ "Which of these is" becomes "What is", and "which of these drugs" "which drug"."""
    which, verb, noun = pointer.groups()
    if not noun:
        return f"{which[0]}hat{verb or ''}"
    words = noun.split()
    for at, word in enumerate(words):
        if word in ("is", "has", "was", "does", "of", "in"):
            break
        if singular(word) != word and (at or word not in _VERBS):
            return " ".join([which, *words[:at], singular(word), *words[at + 1 :]])
    return pointer[0]  # which keeps the question out


def _as_text(question: Question, variant: Variant) -> Variant:
    changes = {
        "instruction": Text().instruction(variant.instruction),
        "options": {},
        "letters": {},
        "type": Text.name,
        "answer": question.options[question.answer],
    }
    return variant.model_copy(update=changes)
