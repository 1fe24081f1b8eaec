"""Restructures sentences without changing their content words (Algorithm 2's second step).

A rule is a function whose docstring is its example. It earns its place by reaching 2% of a
benchmark's stems that no other rule reaches, or by being a change that the paper names.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from rapidfuzz.distance import Levenshtein

from medsens.perturb.edits import Site
from medsens.perturb.syntactic import lists, movement, stems, voice
from medsens.perturb.syntactic.casing import upper_first
from medsens.perturb.syntactic.grammar import words_of
from medsens.perturb.syntactic.sentence import Sentence, prose_sentences

if TYPE_CHECKING:
    from spacy.language import Language

Rules = tuple[tuple[str, Callable[[Sentence], Iterator[str]]], ...]  # each with its family

_FIRST_CHOICE: Rules = (
    ("passive", voice.passive_statement),
    ("passive", voice.passive_instruction),
    ("passive", voice.passive_question),
    ("active", voice.active_question),
    ("fronting", movement.front_in_ask),
    ("fronting", movement.front_in_instruction),
    ("relative_clause", movement.age_after_noun),
    ("list_order", lists.reorder_list),
    ("stem_to_question", stems.ask_for_role),
    ("inversion", stems.invert_all),
)
# These change little but the frame, so they are for a sentence that no other rule suits.
_LAST_RESORT: Rules = (
    ("stem_to_question", stems.ask_in_place),
    ("question_to_stem", stems.question_to_stem),
    ("partitive", stems.front_partitive),
    ("it_cleft", voice.it_cleft_statement),
)
RULES = _FIRST_CHOICE + _LAST_RESORT


def sentence_rewrites(text: str, nlp: "Language", options: Sequence[str] = ()) -> list[list[Site]]:
    """For each sentence that has any, its rewrites, the furthest first.

    A stem that `options` continue, rather than answer, does not become a question.
    """
    found = (
        _rewrites(sentence, _FIRST_CHOICE) or _rewrites(sentence, _LAST_RESORT)
        for sentence in prose_sentences(text, nlp, options)
    )
    return [sites for sites in found if sites]


def _rewrites(sentence: Sentence, rules: Rules) -> list[Site]:
    before = words_of(sentence.body)
    families = {upper_first(new): family for family, rule in rules for new in rule(sentence)}
    moved = {new: Levenshtein.normalized_distance(before, words_of(new)) for new in families}
    most_frames = max(1, before.count("following"))
    return [
        Site(sentence.start, sentence.end, families[new], new)
        for new in sorted(families, key=lambda new: -moved[new])
        if moved[new] and words_of(new).count("following") <= most_frames
    ]
