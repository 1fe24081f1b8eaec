"""Applies the general wording rules where their part of speech and context fit."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any

from medsens.lexicon.contexts import in_context
from medsens.lexicon.inflect import singular
from medsens.lexicon.spelling import american
from medsens.lexicon.wording import WordingRule, phrase_key, wording_rules
from medsens.perturb.edits import Site
from medsens.perturb.lexical.fitting import fitted_site
from medsens.perturb.lexical.passage import Passage
from medsens.perturb.lexical.place import step

_PARTS_OF_SPEECH = {"noun": ("NOUN", "PROPN"), "adj": ("ADJ",), "adv": ("ADV",)}
_FINAL_EXCEPT = re.compile(r"(?<=[\w)]) ?,? (except)[\s:?.–-]{0,6}$", re.I)
_AFTER_AN_AUXILIARY = re.compile(
    r"(?:^|(?:when|where|how|why|following|these) )(?:is|are|was|were)(?: (?!that|which|who)\w+)+$"
)


def wording_sites(passage: Passage) -> Iterator[Site]:
    """Longest phrase first; of a phrase's rules, the first that fits."""
    free_from = 0
    for index, word in enumerate(passage.words):
        if word.start() < free_from:
            continue
        for size, rule in _rules_by_first_word().get(american(word[0]), []):
            start, end = word.start(), passage.words[index : index + size][-1].end()
            is_there = phrase_key(passage.text[start:end]) == phrase_key(rule.before)
            if is_there and _fits(passage, start, end, rule):
                free_from = end
                yield fitted_site(passage, start, end, "wording", rule.after)
                break


def exception_sites(passage: Passage) -> Iterator[Site]:
    """Spells out the "except" that ends a stem. Capitals stay, for their emphasis."""
    found = _FINAL_EXCEPT.search(passage.text)
    if found and re.search(r"\b(?:all|following)\b", passage.text, re.I):
        phrase = "WITH THE EXCEPTION OF" if found[1].isupper() else "with the exception of"
        yield Site(*found.span(), "wording", f", {phrase}:")


def _fits(passage: Passage, start: int, end: int, rule: WordingRule) -> bool:
    if (
        passage.is_joined(start, end)
        or passage.is_option(rule.before)
        or passage.is_option(rule.after)
        or passage.is_asked_about(start)
    ):
        return False
    before, after = passage.before(start), passage.after(end)
    if not in_context(rule.left, rule.right, before, after):
        return False
    new_words = rule.after.lower().split()
    if before.split()[-1:] == new_words[:1] or after.split()[:1] == new_words[-1:]:
        return False  # "located located"
    tokens = passage.tokens(start, end)
    if new_words[-1] == "these" and _precedes_a_singular(tokens[-1]):
        return False  # "which of these drug"
    if rule.part_of_speech == "verb":
        if rule.tags == {"VBD"} and _AFTER_AN_AUXILIARY.search(before):
            return False  # the tagger takes "started" in "was the scheme started" for a past tense
        is_modifier = tokens[0].dep_ in ("amod", "compound")
        return tokens[0].tag_.replace("VBP", "VB") in rule.tags and not is_modifier
    if rule.part_of_speech == "preposition":
        word = tokens[0]  # scispaCy's pipelines hang it from its noun, as a `case`
        objects = [child for child in word.children if child.dep_ == "pobj"]
        return any(
            noun.pos_ != "VERB" for noun in ([word.head] if word.dep_ == "case" else objects)
        )
    if rule.part_of_speech == "determiner":
        return tokens[0].dep_ == "det" and tokens[0].head.i > tokens[0].i
    if rule.part_of_speech == "relative":
        return tokens[0].dep_.startswith("nsubj") and tokens[0].head.dep_.endswith("relcl")
    if rule.part_of_speech == "noun" and tokens[-1].dep_ == "compound":
        return False
    allowed = _PARTS_OF_SPEECH.get(rule.part_of_speech)
    return allowed is None or tokens[-1].pos_ in allowed


def _precedes_a_singular(token: Any) -> bool:
    nouns = []
    while (token := step(token, 1)) is not None and (
        token.pos_ in ("ADJ", "NOUN", "PROPN") or token.dep_ in ("amod", "compound")
    ):
        nouns.append(token.lower_)
    return bool(nouns) and singular(nouns[-1]) == nouns[-1]


@cache
def _rules_by_first_word() -> dict[str, list[tuple[int, WordingRule]]]:
    index = defaultdict(list)
    for rule in wording_rules():
        words = phrase_key(rule.before).split()
        index[words[0]].append((len(words), rule))
    return {word: sorted(rules, key=lambda item: -item[0]) for word, rules in index.items()}
