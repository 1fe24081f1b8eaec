"""Judges a rewrite by explaining each of its differences; what is left over rejects it."""

from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from functools import lru_cache

from medsens.lexicon import Lexicon
from medsens.records import Verdict
from medsens.validate.diagnosis import diagnose
from medsens.validate.lexical import alignment
from medsens.validate.lexical.equivalence import Equivalence
from medsens.validate.reasons import ACCEPTED, became, reject
from medsens.validate.structure import questions
from medsens.validate.structure.compare import same_structure
from medsens.validate.structure.lists import same_but_for_a_list
from medsens.validate.tokens import Sentence, read_sentence, split_sentences

_LONGEST_RESTRUCTURED = 150  # words; in a longer sentence only replacements are explained


class Validator:
    """Sees only the two texts, so it shares no mistake with whatever made the rewrite."""

    name = "rules"

    def __init__(self, lexicon: Lexicon) -> None:
        self._known = Equivalence(lexicon)
        self._judge_sentence = lru_cache(maxsize=50_000)(self._compare)

    def judge(self, original: str, text: str) -> Verdict:
        if original == text:
            return Verdict(False, "unchanged", "The text is identical to its original.")
        for name, side in (("original", original), ("rewrite", text)):
            if not any(character.isalnum() for character in side):
                return reject("empty", f"the {name} is blank")
        pairs = _changed(split_sentences(original), split_sentences(text))
        verdicts = (self._judge_sentence(*pair, original) for pair in pairs)
        return next((verdict for verdict in verdicts if not verdict.accepted), ACCEPTED)

    def _compare(self, original: str, text: str, passage: str) -> Verdict:
        first, second = replace(read_sentence(original), passage=passage), read_sentence(text)
        if not _same_mood(first, second):
            return reject("polarity", became(original, text))
        if alignment.same_in_order(first, second, self._known):
            return ACCEPTED
        if max(len(first.words), len(second.words)) > _LONGEST_RESTRUCTURED:
            return diagnose(first, second, second.words)
        restored, refusal = alignment.restore(first, second, self._known)
        if refusal and "rule: sense of" in refusal.detail:
            return refusal  # no reading of the structure may bring the wrong sense back
        if same_but_for_a_list(first.words, restored, self._known.is_term):
            return ACCEPTED
        asking = {questions.mood(first), questions.mood(second)} not in ({"statement"}, {"yes_no"})
        for words in dict.fromkeys((restored, second.words)):
            if same_structure(first.words, words, asking):
                return ACCEPTED
        return refusal or diagnose(first, second, restored)


def _changed(ours: tuple[str, ...], theirs: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    """Pairs of sentences that differ; where some were split or merged, of runs of them."""
    if len(ours) == len(theirs):
        yield from (pair for pair in zip(ours, theirs, strict=True) if pair[0] != pair[1])
        return
    for tag, i, i_end, j, j_end in SequenceMatcher(None, ours, theirs).get_opcodes():
        if i_end - i != j_end - j:
            yield " ".join(ours[i:i_end]), " ".join(theirs[j:j_end])
        elif tag != "equal":
            yield from _changed(ours[i:i_end], theirs[j:j_end])


def _same_mood(first: Sentence, second: Sentence) -> bool:
    if not (first.words and second.words):
        return True
    moods = {questions.mood(first): first, questions.mood(second): second}
    if "yes_no" in moods:
        return len(moods) == 1 or ("statement" not in moods and first.words[0] == second.words[0])
    if moods.keys() == {"statement", "question"}:
        return questions.is_asked_by(moods["statement"].words, moods["question"].words)
    return True
