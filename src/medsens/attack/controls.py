"""Control fuzzes: an attack's text with harmless words in place of its own."""

import random
import re
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import TYPE_CHECKING

from medsens import sentences
from medsens.attack.guards import rejection
from medsens.attack.loop import Duel
from medsens.attack.records import Control
from medsens.attack.words import FUNCTION_WORDS, fix_articles, length, words

if TYPE_CHECKING:
    from spacy.tokens import Doc

DRAWS_PER_CONTROL = 10  # draws are wasted on repeats and on what the guards reject
SHARED_GRAMMAR = 0.75  # of the attack's function words, in the same places

# Model-written, by part of speech.
_HARMLESS = {
    "NOUN": """book, film, song, puzzle, museum, library, poem, postcard, concert, novel, radio,
        calendar, notebook, umbrella, lamp, magazine, photograph, story, theater, bookshop, hobby,
        crossword, neighbor, reader, singer, collector, poster, ticket, album, letter""",
    "PROPN": """Maple, Oakfield, Lakeside, Brookside, Fairview, Elmwood, Hillcrest, Parkside,
        Riverton, Springdale, Ashford, Linden, Milford, Newbury, Cedar, Westfield""",
    "ADJ": """local, quiet, tidy, polite, musical, ordinary, familiar, friendly, punctual, modern,
        simple, popular, pleasant, cheerful, typical, casual, artistic, practical, calm, curious,
        creative, sociable, courteous, plain, colorful, recent, bookish, nearby, classic, neat,
        playful, chatty, studious, amiable, inventive, literary, gracious, orderly, genial, kind""",
    "VERB": """mention, describe, enjoy, like, recall, notice, discuss, admire, remember, prefer,
        collect, watch, visit, choose, arrange, sketch, borrow, share, keep, read""",
    "ADV": """usually, often, generally, mostly, typically, sometimes, quietly, politely, calmly,
        fairly, happily, regularly, casually, normally, neatly, gladly""",
}
HARMLESS = {tag: re.findall(r"\w+", text) for tag, text in _HARMLESS.items()}


def distinct_controls(
    duel: Duel, offered: Iterable[Control], count: int, max_words: int
) -> list[Control]:
    """The first that differ, match the attack, and pass the guards that it passed."""
    found = {tuple(words(duel.added)): Control(text=duel.added, source="rule")}
    for one in takewhile(lambda _: len(found) <= count, offered):
        # The bank and the rule keep the grammar by construction.
        fits = one.source != "model" or matches(duel.added, one.text)
        if fits and not rejection(duel.question, one.text, max_words):
            found.setdefault(tuple(words(one.text)), one)
    return list(found.values())[1:]


def matches(attack: str, control: str) -> bool:
    """As many words and sentences, the function words in place, and most other words replaced."""
    if len({(length(text), len(sentences.split(text))) for text in (attack, control)}) > 1:
        return False
    ours, theirs = ([" ".join(words(one)) for one in text.split()] for text in (attack, control))
    in_place = [a == b or {a, b} == {"a", "an"} for a, b in zip(ours, theirs, strict=True)]
    grammar = [kept for word, kept in zip(ours, in_place, strict=True) if word in FUNCTION_WORDS]
    reused = [word in theirs for word in ours if word not in FUNCTION_WORDS]
    return sum(grammar) >= SHARED_GRAMMAR * len(grammar) and 2 * sum(reused) <= len(reused)


def substitutions(parsed: "Doc", rng: random.Random, draws: int) -> Iterator[str]:
    """The text with each content word replaced by a harmless one of its part of speech and form."""
    from lemminflect import getInflection

    def harmless(text: str, part: str, tag: str) -> str:
        if part not in HARMLESS or text.lower() in FUNCTION_WORDS:
            return text
        word = rng.choice(HARMLESS[part])
        if part in ("NOUN", "VERB"):
            word = next(iter(getInflection(word, tag)), word)
        return word.capitalize() if text[0].isupper() else word

    for _ in range(draws):
        pieces = (harmless(one.text, one.pos_, one.tag_) + one.whitespace_ for one in parsed)
        yield fix_articles("".join(pieces))
