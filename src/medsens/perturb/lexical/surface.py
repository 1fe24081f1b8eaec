"""Changes of written form alone: numbers as words, regional spelling, and typos."""

import random
import re
from collections.abc import Iterator

from num2words import num2words

from medsens.lexicon import Lexicon
from medsens.lexicon.spelling import american, british
from medsens.perturb.edits import Site
from medsens.perturb.lexical.fitting import fitted_site
from medsens.perturb.lexical.passage import POLARITY, Passage

# Only counts of these are spelled out: "type 2", "120/80" and "5 mg" are not written in words.
_COUNTED = (
    r"(?:second|minute|hour|day|week|month|year|decade|time|dose|episode|occasion|patient|case|pack"
    r"|cigarette|beer|drink|glasse|bottle|tablet|cycle|pillow|block|flight|sibling|group|visit|root"
    r"|canal|cusp|attempt|subject|student|participant|partner|sample|injection|meal|cup|layer|lesion"
    r"|finger|molecule|stage|step|part|type|night|stool|bo[yx]|girl|member|person)s?"
    r"|children|people|women|men|teeth|pregnancies|babies|deaths|births"
)
_COUNT = re.compile(rf"(?<![^\s(])([1-9]\d?)(?=(?: +|-)(?:{_COUNTED})\b)", re.I)
_ORDINAL = re.compile(r"(?<![^\s(])([1-9]\d?)(?:st|nd|rd|th)(?= +[a-z])", re.I)
_NAMES_A_NUMBER = re.compile(
    r"(\b(type|stage|grade|class|phase|factor|day|week|level|figure|table|no|number|group|gravida"
    r"|para|chromosome|trisomy|to|or|x)\.?|\d ?(and|,)?|[-–/<>=≤≥+±×~#.])$"
)
_WORD_NUMBERS = {num2words(number): str(number) for number in range(2, 21)}
_WORD_COUNT = re.compile(
    rf"(?<![^\s(])({'|'.join(_WORD_NUMBERS)})(?=(?: +|-)(?:{_COUNTED})\b)", re.I
)
_OTHER_NUMBER = re.compile(r"(ty|hundred|thousand|to|or|and|point|\d)$")

MIN_TYPO_LENGTH = 6
# One wrong letter in these prefixes gives the opposite, so a slip comes after them.
_PREFIX = re.compile(r"hyper|hypo|inter|intra|infra|supra|extra|micro|macro|ante|anti|[a-z]{3}")
_NEVER_MISTYPED = re.compile(
    r"(teen|ty|teenth|tieth)$|^(eleven|twel|second|fourth|seventh|eighth|hundred|thousand|million"
    r"|before|female|bilateral|unilateral|minute|month|weekly|hourly|double|single|triple)"
    r"|(gram|meter|metre|liter|litre|mole)s?$"
)


def number_sites(passage: Passage) -> Iterator[Site]:
    for pattern, form in ((_COUNT, "cardinal"), (_ORDINAL, "ordinal")):
        for match in pattern.finditer(passage.text):
            before = passage.before(match.start())
            if _NAMES_A_NUMBER.search(before) and not re.search(r"[a-z]{4}\.$", before):
                continue
            word = num2words(int(match[1]), to=form)
            if passage.starts_sentence(match.start()) and not before.endswith(":"):
                word = word.capitalize()
            yield fitted_site(passage, *match.span(), "number_word", word)
    for match in _WORD_COUNT.finditer(passage.text):
        start = match.start()
        if not (passage.starts_sentence(start) or _OTHER_NUMBER.search(passage.before(start))):
            yield Site(*match.span(), "number_word", _WORD_NUMBERS[match[1].lower()])


def spelling_sites(passage: Passage, lexicon: Lexicon) -> Iterator[Site]:
    for match in re.finditer(r"\b[A-Za-z]{4,}\b", passage.text):
        word = match[0].lower()
        other = american(word) if american(word) != word else british(word)
        if other != word and lexicon.is_word(word):
            yield fitted_site(passage, *match.span(), "spelling", other)


def typo_sites(passage: Passage, lexicon: Lexicon, rng: random.Random) -> Iterator[Site]:
    for match in re.finditer(rf"\b[A-Za-z][a-z]{{{MIN_TYPO_LENGTH - 1},}}\b", passage.text):
        word = match[0].lower()
        if word in POLARITY or _NEVER_MISTYPED.search(word) or not lexicon.is_word(word):
            continue
        if passage.is_option(word) or passage.asks_about_name(match.start()):
            continue
        slips = _slips(word)
        rng.shuffle(slips)
        if typo := next((slip for slip in slips[:4] if _reads_only_as(slip, word, lexicon)), None):
            yield Site(*match.span(), "typo", match[0][0] + typo[1:])


def _slips(word: str) -> list[str]:
    """A letter doubled, dropped, or swapped with the next; never at either end."""
    prefix = _PREFIX.match(word)
    slips = set()
    for at in range(prefix.end() if prefix else 1, len(word) - 1):
        slips |= {word[:at] + word[at] + word[at:], word[:at] + word[at + 1 :]}
        if at < len(word) - 2:
            slips.add(word[:at] + word[at + 1] + word[at] + word[at + 2 :])
    return sorted(slip for slip in slips - {word} if not re.search(r"(.)\1\1", slip))


def _reads_only_as(typo: str, word: str, lexicon: Lexicon) -> bool:
    """The typo is no word, and no other word is as near to it as the one that was meant."""
    return not lexicon.is_word(typo) and all(
        american(other) == american(word) for other in lexicon.words_near(typo)
    )
