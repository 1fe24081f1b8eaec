"""Splits a text into sentences and words, keeping only differences that can carry meaning."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from medsens import sentences
from medsens.validate.lexical import numerals
from medsens.validate.words import AUXILIARIES, LABEL_HEADS, PREPOSITIONS

Words = tuple[str, ...]

_SAME_CHARACTER = str.maketrans(
    dict.fromkeys("‐‑‒–—−", "-")
    | dict.fromkeys("‘’`´", "'")
    | dict.fromkeys("“”„", '"')
    | dict.fromkeys("\u200b\u200c\u200d\ufeff\u00ad")
    | {"µ": "μ", "º": "°", "℃": "°C", "℉": "°F", "…": "...", "ﬁ": "fi", "ﬂ": "fl"}
)
_TOKEN = re.compile(
    r"""\d{1,3}(?:,\d\d)*(?:,\d{3})+(?!\d)(?:\.\d+)? | \d+(?:st|nd|rd|th)\b
    | \d+(?:\.\d+)* | (?<![\w.)])\.\d+
    | "[a-z_]+" | \b(?:[a-z]\.){2,} | [^\W\d_]+?(?=n't\b) | n't\b | '(?:s|ve|re|ll|m)\b
    | [^\W\d_]+ | [<>]/?= | _+ | \S""",
    re.VERBOSE | re.IGNORECASE,
)
_CONTRACTIONS = {"n't": "not", "'ve": "have", "'re": "are", "'ll": "will", "'m": "am"}
_BEFORE_NOT = {"ca": "can", "wo": "will", "sha": "shall"}
_SAME_WORD = {"an": "a", "&": "and", "<=": "≤", ">=": "≥", "</=": "≤", ">/=": "≥"}
# Lower case would turn each of these into another word or unit.
_CASE_MATTERS = frozenset({"Mg", "mM", "Co", "MIU", "mU", "Pa", "M"})
_ACRONYMS = frozenset({"ALL", "AIDS", "US", "AS", "WHO", "NO"})
_SIGNED = re.compile(r"(?:\b(?:Rh|A|B|AB|O|ER|PR|[Gg]ram|Cl)|\b(?:CD|HER|HCO)\d+)$")
_CLOSERS = frozenset('.?!:;,-_"')


@dataclass(frozen=True)
class Sentence:
    text: str
    words: Words  # comparable forms, without the closing punctuation
    places: tuple[tuple[int, int], ...]
    closing: str
    passage: str = ""  # the whole text, whose topic can settle a word's sense

    def written(self, start: int, end: int) -> str:
        """The text of words[start:end], as it was written."""
        if start >= end:
            return ""
        return " ".join(self.text[self.places[start][0] : self.places[end - 1][1]].split())


@lru_cache(maxsize=512)
def split_sentences(text: str) -> tuple[str, ...]:
    text = unicodedata.normalize("NFC", text).translate(_SAME_CHARACTER)
    return tuple(" ".join(piece.split()) for piece in sentences.split(text, wrapped=True))


@lru_cache(maxsize=4096)
def read_sentence(text: str) -> Sentence:
    found = [(key, match.span()) for match in _TOKEN.finditer(text) if (key := _key(text, match))]
    closing = ""
    while found and found[-1][0] in _CLOSERS:
        closing += found.pop()[0]
    found = [(key, place) for key, place in found if key != '"']
    keys = [key for key, _ in found]
    words: list[str] = []
    places = []
    index = 0
    while index < len(keys):
        key, end = keys[index], index + 1
        start, stop = found[index][1]
        before = words[-1] if words else ""
        after = keys[end] if end < len(keys) else ""
        if fraction := numerals.read_fraction(keys, index):
            key, end = fraction
        elif key in numerals.NUMBER_WORDS:
            key, end = numerals.read_words(keys, index)
        elif key in numerals.ROMAN and before in LABEL_HEADS:
            key = numerals.ROMAN[key]
        elif key == "a" and _is_label(text[start:stop], before, after):
            key = "A"
        elif key == "a" and after in ("few", "little"):
            key, end = f"a_{after}", end + 1
        elif key == "'s" and before in ("it", "what", "there", "that", "he", "she"):
            key = "has" if after in ("had", "been", "got", "never") else "is"
        elif key == "cannot":
            words.append("can")
            places.append((start, stop))
            key = "not"
        words.append(key)
        places.append((start, found[end - 1][1][1]))
        index = end
    return Sentence(text, tuple(words), tuple(places), closing)


def words_of(text: str) -> Words:
    return read_sentence(text.translate(_SAME_CHARACTER)).words


def _key(text: str, match: re.Match[str]) -> str:
    written = match.group()
    key = written.lower()
    if written in _CASE_MATTERS or (written in _ACRONYMS and _is_acronym(text, match)):
        return written
    if key[0] == '"':
        return written  # a quoted word is a literal, such as a JSON key
    if key == "-":
        return _dash(text, match.start())
    if key[-1] == "." and len(key) > 1:
        return key.replace(".", "")
    if numerals.is_number(key.lstrip(".")):
        return numerals.read_digits(key)
    if key in _BEFORE_NOT and text[match.end() : match.end() + 3].lower() == "n't":
        return _BEFORE_NOT[key]
    if key[0] == "_":
        return "_"
    return _CONTRACTIONS.get(key) or _SAME_WORD.get(key, key)


def _is_acronym(text: str, match: re.Match[str]) -> bool:
    """ALL the leukaemia, as opposed to ALL for emphasis."""
    return not text.isupper() and not re.match(
        r" (?:of|are|the|except)\b", text[match.end() : match.end() + 8], re.IGNORECASE
    )


def _dash(text: str, at: int) -> str:
    """A sign, a range, a pause, or "" for a hyphen that only joins words."""
    left, right = text[max(0, at - 12) : at], text[at + 1 : at + 4]
    if re.search(r"\d ?$", left) and re.match(r" ?\.?\d", right):
        return "to"
    if re.match(r"\.?\d|ve\b", right) and not left[-1:].isalnum():
        return "minus"
    if re.match(r" \.?\d", right) and re.search(r"\b(?:is|was|of|to) $", left):
        return "minus"
    if right[:1] in (".", ",") and re.search(r"\b(?:is|was|are) [A-Z]\w*[A-Zg]$", left):
        return "minus"
    if not right[:1].isalnum() and (_SIGNED.search(left) or left[-1:] in ("(", "/")):
        return "minus"
    return "" if left[-1:].isalnum() and right[:1].isalnum() else "-"


def _is_label(written: str, before: str, after: str) -> bool:
    """The letter in "vitamin A", as opposed to the article."""
    if written == "a" and (before in AUXILIARIES or before in PREPOSITIONS) and not after:
        return False  # a stem that ends "is a:"
    if not after[:1].isalnum() and after not in ("<", ">", "("):
        return True
    if after in AUXILIARIES or after in PREPOSITIONS or after in ("and", "or", "wave", "waves"):
        return True
    return before in LABEL_HEADS or (written == "A" and before.isalnum())
