"""Compares what two texts speak of, allowing for the words of another voice.

It can see a finding denied in one text and stated in the other. The rest is only doubt, which a
judge model or a person settles.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import chain
from pathlib import Path

from rapidfuzz.distance import Indel

from medsens import sentences
from medsens.lexicon.concepts import english_words
from medsens.lexicon.english import word_set
from medsens.lexicon.files import headed_lines
from medsens.records import Verdict
from medsens.validate.judge.quantities import is_quantity, spoken
from medsens.validate.lexical.numerals import is_number
from medsens.validate.reasons import became, reject
from medsens.validate.tokens import Words, words_of
from medsens.validate.words import ADVERBS, AUXILIARIES, CLOSED, PRONOUNS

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
_BRITISH = re.compile("[ao](?=e)|(?<=o)u(?=r)")  # the letters that American spelling drops
_ENDS_A_CLAUSE = word_set(", ; : and but with though although")
_DENIES_ITSELF = word_set("afebrile apyrexial asymptomatic painless")
_NEW_STATEMENT = word_set("but though although ;")  # no earlier negation reaches past it
_BEFORE_WHAT_IS_DENIED = AUXILIARIES | word_set("a any been to on got feel take taken taking")
_ADVICE = re.compile(r"\byour\b|\byou (?:should|may|might|need|must|have|are)\b", re.IGNORECASE)
_COURSE = re.compile(r"wors|improv|progress|deteriorat|sudden|abrupt|gradual|sever(?!al)|mild")
_LEAST_KEPT = 0.5  # of the original's figures and words of content
_FEW_WORDS = 20  # in so short a text, each one counts
_NEARLY_UNCHANGED = 0.6  # the share of two passages' words that stand in both, in order
_EVERYDAY = 5000  # uses in the dictionary's corpus: "kettle" has more, and "ulcer" fewer

Sense = tuple[str, str]  # a word's stem, or a line of lay.txt: its section and its first word


def flipped(original: str, text: str) -> Iterator[Verdict]:
    """A finding denied in one text and stated in the other; any word, if little else changed."""
    is_close = _is_close(words_of(original), words_of(text))
    old, new = _claims(original), _claims(text)
    for sense in sorted(old.keys() & new.keys()):
        is_sure = sense[0] == "sure" or (sense[0] == "stem" and is_close)
        wider = ("findings", sense[1]) if sense[0] == "sure" else sense
        if is_sure and [old[wider], new[wider]] in ([{True}, {False}], [{False}, {True}]):
            word = next(word for word in words_of(original) if sense in _senses(word))
            yield reject("negation", f'"{word}" is denied in one text alone')


def doubt(original: str, text: str) -> Verdict | None:
    """The first thing about `text` that rules can neither pass nor reject."""
    if (advice := _ADVICE.search(text)) and not _ADVICE.search(original):
        return reject("addition", f'"{advice[0]}" is new, as if it were an answer')
    return next(chain(_other_findings(original, text), _other_words(original, text)), None)


def _other_findings(original: str, text: str) -> Iterator[Verdict]:
    for one, other, reason in ((original, text, "omission"), (text, original, "addition")):
        answers = _claims(other)
        for (section, name), claims in _claims(one).items():
            answer = answers["findings" if section == "sure" else section, name]
            if section == "sure" and not answer:
                yield reject(reason, f'"{name.rstrip("*")}" is in one text alone')
            if section != "findings" and claims == {False} and answer - {None} == {True}:
                yield reject("negation", f'"{name.rstrip("*")}" may be denied in one text alone')


def _other_words(original: str, text: str) -> Iterator[Verdict]:
    old, new = spoken(original), spoken(text)
    lost = _unmatched(old, new)
    added = [word for word in _unmatched(new, old) if word not in _ALL_IS_WELL]
    # Where little else changed, a word that did is no change of voice.
    if (lost or added) and (len(old) <= _FEW_WORDS or _is_close(old, new)):
        yield reject("concept", became(" ".join(lost), " ".join(added)))
    for words, reason in ((lost, "omission"), (added, "addition")):
        if course := next(filter(_COURSE.match, words), None):
            yield reject(reason, f'"{course}" is in one text alone')
    for before in map(spoken, sentences.split(original)):
        content = [word for word in before if _is_content(word)]
        gone = [word for word in content if word in lost]
        is_copied = any(_is_close(before, spoken(after)) for after in sentences.split(text))
        # No voice has another word for a brand, an organism or a test that no dictionary lists.
        least_uses = _EVERYDAY if is_copied else 1
        if any(len(w) > 5 and _uses(w) < least_uses for w in gone) or len(gone) == len(content) > 2:
            yield reject("omission", became(", ".join(gone), ""))
    if len(lost) > (1 - _LEAST_KEPT) * len({w for w in old if _is_content(w) or is_number(w)}):
        yield reject("omission", became(", ".join(lost), ""))


def _uses(word: str) -> int:
    return max(english_words().get(form, 0) for form in (word, _BRITISH.sub("", word)))


def _is_close(before: Words, after: Words) -> bool:
    return Indel.normalized_similarity(before, after) >= _NEARLY_UNCHANGED


@cache
def _lay_lines() -> dict[str, list[Sense]]:
    lines = defaultdict(list)
    for section, line in headed_lines(Path(__file__).parent / "data" / "lay.txt"):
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
    spelt = re.sub(r"(.)\1$", r"\1", _BRITISH.sub("", stem))
    return frozenset([("stem", spelt), *(x for form in forms for x in _lay_lines().get(form, ()))])


def _is_content(word: str) -> bool:
    return word.isalpha() and word not in _SMALL and not is_quantity(word)


def _unmatched(words: Words, other: Words) -> list[str]:
    senses = {sense for word in other for sense in _senses(word)}
    return [w for w in dict.fromkeys(words) if _is_content(w) and not _senses(w) & senses]


def _claims(text: str) -> dict[Sense, set[bool | None]]:
    """Of each finding and word: whether it is stated, denied, or (None) left unclear."""
    claims = defaultdict(set)
    for words in map(words_of, sentences.split(text)):
        for at, word in enumerate(words):
            for section, name in _senses(word):
                if section != "words" and (section != "stem" or _is_content(word)):
                    claims[section, name].add(_is_stated(words, at, in_lists=section != "stem"))
    return claims


def _is_stated(words: Words, at: int, in_lists: bool) -> bool | None:
    """With `in_lists`, "no fever, rash or cough" denies all three."""
    ends = [n for n, word in enumerate(words) if word in _ENDS_A_CLAUSE]
    start = max((n for n in ends if n < at), default=0)
    clause = words[start : min((n for n in ends if n > at), default=len(words))]
    negations = [n for n in range(at) if words[n] in NEGATES]
    between = {*words[negations[-1] + 1 : at]} if negations else {"but"}
    # In "no fever, a rash, no cough" each has a negation of its own, or none.
    is_apart = "," in between and "or" not in words and NEGATES.intersection(words[at:])
    if is_apart or between & _NEW_STATEMENT:
        is_unclear = (NEGATES | _ALL_IS_WELL | _DENIES_ITSELF).intersection(clause) - {words[at]}
        return None if is_unclear else words[at] not in _DENIES_ITSELF
    is_listed = in_lists and "or" in words[negations[-1] :] and not between & _SMALL - {"or"}
    if is_listed or between <= _BEFORE_WHAT_IS_DENIED:
        return words[at] in _DENIES_ITSELF
    return None
