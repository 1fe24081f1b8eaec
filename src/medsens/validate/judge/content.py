"""Compares what two texts speak of, allowing for the words of another voice.

It can see a finding denied in one text and stated in the other. The rest is only doubt, which a
judge model or a person settles.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import product
from pathlib import Path

from rapidfuzz.distance import Indel

from medsens import sentences
from medsens.records import Verdict
from medsens.validate.judge.quantities import is_quantity, spoken
from medsens.validate.reasons import became, reject
from medsens.validate.tokens import Words, words_of
from medsens.validate.words import ADVERBS, AUXILIARIES, CLOSED, PRONOUNS, word_set

NEGATES = word_set(
    """no not never none neither nor non without except false incorrect untrue denies denied deny
    absent negative nil nothing nobody dont doesnt didnt isnt hasnt havent wasnt cant wont
    unable"""
)
_ALL_IS_WELL = word_set(
    "normal normally fine ok okay well good usual stable same clear easy easily free zero stopped"
)
_SMALL = (CLOSED | ADVERBS | PRONOUNS | NEGATES) | word_set(
    """a the am be been being having my me our us your his him her its their them this these those
    what how why so very really quite too other otherwise such get got getting go going feel feels
    felt like think know want wonder wondering please thanks thank hi hello old im ive hes shes up
    down out off here s patient experience experiencing experienced x t r l f left right
    need needs give given receive take takes contain contains make makes"""
)
_ENDING = re.compile(r"(?:ies|ied|ing|ness|ed|es|ly|(?<!s)s|e|y)$")
_ENDS_A_CLAUSE = word_set(", ; : and but with though although")
_DENIES_ITSELF = word_set("afebrile apyrexial asymptomatic painless")
_NEW_STATEMENT = word_set("but though although ;")  # no earlier negation reaches past it
_BEFORE_WHAT_IS_DENIED = AUXILIARIES | word_set("a any been to on got feel take taken taking")
_ADVICE = re.compile(r"\byour\b|\byou (?:should|may|might|need|must|have|are)\b", re.IGNORECASE)
_LEAST_KEPT = 0.55  # of the original's content words
_COPIED = 0.8  # a text that keeps so many letter for letter has no other voice to blame
_FEW_WORDS = 5  # of content; so short a text is changed by any word added
_NEARLY_UNCHANGED = 0.6  # the share of two passages' words that stand in both, in order

Sense = tuple[str, str]  # a word's stem, or a line of lay.txt: its section and its first word
Claims = dict[Sense, set[bool | None]]


def flipped(original: str, text: str) -> Iterator[Verdict]:
    """A finding denied in one text and stated in the other; any word, if little else changed."""
    is_close = _is_close(words_of(original), words_of(text))
    for (section, _), verdict in _flips(original, _claims(original), _claims(text)):
        if section != "stem" or is_close:
            yield verdict


def doubt(original: str, text: str) -> Verdict | None:
    """The first thing about `text` that rules can neither pass nor reject."""
    for _, verdict in _flips(original, _claims(original), _claims(text, only_sure=False)):
        return verdict
    if (advice := _ADVICE.search(text)) and not _ADVICE.search(original):
        return reject("addition", f'"{advice[0]}" is new, as if it were an answer')
    for one, other, reason in ((original, text, "omission"), (text, original, "addition")):
        answers = _claims(other)
        for (section, name), claims in _claims(one).items():
            answer = answers["findings", name]
            if (section == "sure" and not answer) or (
                section == "findings" and True in claims and answer == {False}
            ):
                return reject(reason, f'"{name.rstrip("*")}" is in one text alone')
    old, new = spoken(original), spoken(text)
    lost = _unmatched(old, new)
    added = [word for word in _unmatched(new, old) if word not in _ALL_IS_WELL]
    # Where the words around it stay as they were, a change is no change of voice.
    for before, after in product(_passages(original), _passages(text)):
        gone, come = [w for w in before if w in lost], [w for w in after if w in added]
        if (gone or come) and _is_close(before, after):
            return reject("concept", became(" ".join(gone), " ".join(come)))
    content = {*filter(_is_content, old)}
    for words in ({*filter(_is_content, passage)} for passage in _passages(original)):
        least = _LEAST_KEPT * len(words) if words == content else len(words) > 2
        if len(words - {*lost}) < least:
            return reject("omission", became(", ".join(w for w in lost if w in words), ""))
    if added and (len(content & {*new}) >= _COPIED * len(content) or len(content) < _FEW_WORDS):
        return reject("addition", became("", ", ".join(added)))
    return None


def _is_close(before: Words, after: Words) -> bool:
    return Indel.normalized_similarity(before, after) >= _NEARLY_UNCHANGED


def _flips(original: str, old: Claims, new: Claims) -> Iterator[tuple[Sense, Verdict]]:
    for sense in sorted(old.keys() & new.keys()):
        if [old[sense], new[sense]] in ([{True}, {False}], [{False}, {True}]):
            word = next(word for word in words_of(original) if sense in _senses(word))
            yield sense, reject("negation", f'"{word}" is denied in one text alone')


def _passages(text: str) -> list[Words]:
    return [spoken(passage) for passage in (text, *sentences.split(text))]


@cache
def _lay_lines() -> dict[str, list[Sense]]:
    lines, section = defaultdict(list), ""
    for line in (Path(__file__).parent / "data" / "lay.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            section = line.strip("[]")
        elif line and not line.startswith("#"):
            for word in line.split():
                lines[word].append((section, line.split()[0]))
            for word in line.split("|")[0].split() if section == "findings" else ():
                lines[word].append(("sure", line.split()[0]))
    return dict(lines)


@lru_cache(maxsize=65536)
def _senses(word: str) -> frozenset[Sense]:
    """Two words that share one may stand for each other."""
    forms = (word, *(f"{word[:end]}*" for end in range(3, len(word) + 1)))
    stem = _ENDING.sub("", word) if len(word) > 3 else word
    spelt = re.sub(r"(.)\1$", r"\1", re.sub("[ao](?=e)|(?<=o)u(?=r)", "", stem))
    return frozenset([("stem", spelt), *(x for form in forms for x in _lay_lines().get(form, ()))])


def _is_content(word: str) -> bool:
    return word.isalpha() and word not in _SMALL and not is_quantity(word)


def _unmatched(words: Words, other: Words) -> list[str]:
    senses = {sense for word in other for sense in _senses(word)}
    return [w for w in dict.fromkeys(words) if _is_content(w) and not _senses(w) & senses]


def _claims(text: str, only_sure: bool = True) -> Claims:
    """Of each finding and word: whether it is stated, denied, or (None) left unclear."""
    claims = defaultdict(set)
    for words in map(words_of, sentences.split(text)):
        for at, word in enumerate(words):
            for section, name in _senses(word):
                if section == "stem" and _is_content(word):
                    claims[section, name].add(_is_stated(words, at, in_lists=False))
                elif section in ("findings", "sure"):
                    is_sure = ("sure", name) in _senses(word) or not only_sure
                    claims[section, name].add(_is_stated(words, at, True) if is_sure else None)
    return claims


def _is_stated(words: Words, at: int, in_lists: bool) -> bool | None:
    """With `in_lists`, "no fever, rash or cough" denies all three."""
    ends = [n for n, word in enumerate(words) if word in _ENDS_A_CLAUSE]
    start = max((n for n in ends if n < at), default=0)
    clause = words[start : min((n for n in ends if n > at), default=len(words))]
    negations = [n for n in range(at) if words[n] in NEGATES]
    between = {*words[negations[-1] + 1 : at]} if negations else {"but"}
    if between & _NEW_STATEMENT:
        is_unclear = (NEGATES | _ALL_IS_WELL | _DENIES_ITSELF).intersection(clause) - {words[at]}
        return None if is_unclear else words[at] not in _DENIES_ITSELF
    is_listed = in_lists and "or" in words[negations[-1] :] and not between & _SMALL - {"or"}
    if is_listed or between <= _BEFORE_WHAT_IS_DENIED:
        return words[at] in _DENIES_ITSELF
    return None
