"""A name as the words that count, evened out in case, spelling, number and form."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from medsens.lexicon.names import ORDINALS, word_key
from medsens.lexicon.roots import family, root

_TOKEN = re.compile(r"[^\W\d_]+(?:'s\b)?|\d+(?:\.\d+)?|[↑↓+]|(?<=[ABO\d])-(?![\w-])")
_GREEK = re.compile("[α-ω]")
_NUMERALS = {
    word: str(number)
    for words in ("i ii iii iv v vi vii viii ix x xi xii", ORDINALS, "one two three four five")
    for number, word in enumerate(words.split(), 1)
}
# Model-written, as are the lists below. The words of one line stand for each other in a name.
_FAMILIES = """
cancer carcinoma malignancy
embolism embolus thromboembolism embolization
infarction infarct
rupture ruptured
toxicity poisoning intoxication overdose
deficiency deficient
metastasis metastatic
infection infectious infective
increased increase elevated elevation high raised ↑
decreased decrease reduced reduction low ↓
positive +
negative -
ultrasound ultrasonography sonography
iv intravenous
im intramuscular
"""
_FAMILY_OF = {word: line.split()[0] for line in _FAMILIES.splitlines() for word in line.split()}
_ADJECTIVE = re.compile(r"(?<=ic)(?:al|us)$|(?<=\w{4}a[lr])is$")  # "nodularis" is "nodular"
_ENDING = re.compile(r"(?<=\w{4})i$|(?<=\w{5})y$")


@lru_cache(maxsize=2**17)
def stem(word: str) -> str:
    word = word_key(word)
    word = _FAMILY_OF.get(word, word)
    word = _NUMERALS.get(word, word)
    word = _ADJECTIVE.sub("", re.sub("ous$", "us", family(word)))
    return _ENDING.sub("", root(word))


def stems(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.split()))


_FILLER_WORDS = (
    "the an of in on at to by for from with due is are was be been it its this these that his her "
    "their patient patient's case most likely probably probable possible possibly suspected "
    "presumed presumptive perhaps maybe final diagnosis diagnosed answer think believe would could "
    "needs needed need either requires fits best next step "
    "may might potential related induced associated mediated caused st nd rd th et"
)
_FILLERS = frozenset(_FILLER_WORDS.split())
# A name is the same without these, unless the ontology has both: Cushing disease and syndrome.
GENERIC = stems("disease disorder syndrome condition infection type gland virus complex class")
# They say how far, how long or where. Two of one group exclude each other.
_GROUPS = (
    "acute subacute chronic, mild moderate severe, primary secondary tertiary latent, early late, "
    "localized generalized disseminated diffuse systemic, classic typical atypical, left right"
)
_ENDS = "increased decreased, positive negative, upper lower"
OPPOSITES = tuple(map(stems, f"{_GROUPS}, {_ENDS}".split(",")))
# The usual form of a disease, which its bare name already means.
USUAL = stems("acute vulgaris common recurrent localized classic typical idiopathic uncomplicated")
DETAILS = USUAL | stems(
    f"{_GROUPS.replace(',', '')} bilateral sided urgent exacerbation oral IV IM"
)


class Name(NamedTuple):
    words: tuple[str, ...]  # stems, in order
    written: tuple[str, ...]

    @property
    def key(self) -> frozenset[str]:
        return frozenset(self.words)

    @property
    def runs(self) -> list[frozenset[str]]:
        """Of up to six words."""
        places = range(len(self.words))
        return [frozenset(self.words[at : at + size]) for at in places for size in range(1, 7)]


@lru_cache(maxsize=2**16)
def name_of(text: str) -> Name:
    if not text.isascii():
        text = _GREEK.sub(lambda g: f" {unicodedata.name(g[0]).split()[-1].lower()} ", text)
    tokens = _TOKEN.findall(re.sub(r"(?i)\bnon(?=[a-z]{5})", "non ", text.replace("’", "'")))
    kept = [
        token
        for at, token in enumerate(tokens)
        if not _is_filler(token, tokens[at - 1] if at else "", at == len(tokens) - 1)
        or (token[1:].isupper() and len(tokens) < 3)  # an abbreviation, such as AT
    ]
    return Name(tuple(map(stem, kept)), tuple(kept))


def _is_filler(token: str, before: str, is_last: bool) -> bool:
    if token in ("a", "A", "I"):  # "a rash" and "I think", but "hepatitis A" and "type I"
        opens = not before or before.lower() in _FILLERS or before.lower() in ("has", "have")
        return opens and not is_last
    return token.lower() in _FILLERS
