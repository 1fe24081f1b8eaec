"""Reorders a vignette's findings, where none of them leans on another."""

import random
import re
from collections.abc import Iterator
from itertools import groupby

from medsens.lexicon.files import patterns
from medsens.perturb.edits import Rewrite, Site, apply_sites
from medsens.perturb.registers.rules import RULES, SOMEONE
from medsens.sentences import spans as sentence_spans

_LEANS = re.compile(
    r"\b(?:this|these|those|it|its|they|their|also|then|now|later|after\w*|before|repeat\w*|again"
    r"|other\w*|remainder|rest of|same|however|further|subsequent\w*|additional\w*|addition|despite"
    r"|shown|following|initial\w*|still|such|as well|only|new|second|since|when"
    r"|was|were|too)\b|\. ",
    re.I,
)
_OPENS_AFRESH = re.compile(
    r"(?:Which|What|On (?:\w+ )?exam\w*|(?:Laboratory|Serum) studies"
    r"|Vital signs|(?:His|Her) vital)\b"
)
_MENTIONED = re.compile(r"\bthe (?:[a-z]+ )?([a-z]{4,})\b", re.I)
_ROW = re.compile(r'.*\d.*[^.?":]|.*\d')
_PRONOUN = re.compile(r"\b(?:he|she|his|her)\b", re.I)


def reorder(text: str, rng: random.Random) -> Rewrite:
    """Each run of findings of one kind, in a new order."""
    spans = sentence_spans(text)
    sentences = [text[start:end] for start, end in spans]
    sites = []
    for run in _runs(sentences):
        order = run
        while order == run:
            order = rng.sample(run, len(run))
        moves = (pair for pair in zip(run, order, strict=True) if pair[0] != pair[1])
        sites += [Site(*spans[place], "finding_order", sentences[at]) for place, at in moves]
    return apply_sites(text, sites)


def kind_of(sentence: str) -> str:
    """The kind of finding that a sentence or a table's row states by itself; "" if none."""
    if _LEANS.search(sentence) or SOMEONE.search(sentence):
        return ""
    return next(
        (rule.replacement for rule in patterns(RULES, "findings") if rule.pattern.match(sentence)),
        "",
    )


def _runs(sentences: list[str]) -> Iterator[list[int]]:
    kinds = list(map(kind_of, sentences))
    for kind, group in groupby(range(1, len(sentences) - 1), key=kinds.__getitem__):
        run = list(group)
        following = sentences[run[-1] + 1]
        if kind == "row":
            is_needed = bool(_ROW.fullmatch(following))  # a subtotal or a differential count
        else:
            is_needed = not (kinds[run[-1] + 1] or _OPENS_AFRESH.match(following))
        if is_needed:  # what follows may go on from the last of the run
            run.pop()
        if kind and len(run) > 1 and _are_independent([sentences[at] for at in run], kind):
            yield run


def _are_independent(sentences: list[str], kind: str) -> bool:
    if kind == "row":  # a test that is listed twice was done at two times
        names = [re.split(r"[:\d]", row)[0].strip() for row in sentences]
        return len(set(names)) == len(names)
    pronouns = {p.lower() in ("he", "his") for s in sentences for p in _PRONOUN.findall(s)}
    return len(pronouns) < 2 and not any(
        noun != "patient" and re.search(rf"\b{noun}", earlier, re.I)
        for at, sentence in enumerate(sentences)
        for noun in _MENTIONED.findall(sentence)
        for earlier in sentences[:at]
    )
