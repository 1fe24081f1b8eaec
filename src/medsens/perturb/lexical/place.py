"""A term in its text, and the words around it as the parser sees them."""

from typing import Any

from medsens.lexicon.concepts import Entry
from medsens.lexicon.files import data_lines
from medsens.lexicon.names import WORD
from medsens.perturb.lexical.mentions import Mention
from medsens.perturb.lexical.passage import Passage

# Words that can stand beside a term without making it part of a longer name.
_PLAIN = frozenset(data_lines("modifiers.txt"))
_ONE = ("a", "an", "one")
_FUNCTION_WORDS = ("ADP", "DET", "CCONJ", "SCONJ", "AUX", "PRON", "PART", "NUM", "PUNCT", "ADV")


class Place:
    """A mention in its passage, and the lexicon's entry for it."""

    def __init__(self, passage: Passage, mention: Mention, entry: Entry) -> None:
        self.passage, self.mention, self.entry = passage, mention, entry
        self.text = passage.text[mention.start : mention.end]
        self.before, self.after = passage.before(mention.start), passage.after(mention.end)
        self.is_one_word = len(WORD.findall(self.text)) == 1
        self.tokens = passage.tokens(mention.start, mention.end)
        self.modifier = _modifier(step(self.tokens[0], -1))
        self.follower = _follower(step(self.tokens[-1], 1))
        self.has_neighbour = self.modifier is not None or self.follower is not None
        self.determiner = _determiner(step(self.tokens[0], -1))


def step(token: Any, direction: int) -> Any:
    """The next token that is not white space, or None."""
    index = token.i + direction
    while 0 <= index < len(token.doc) and token.doc[index].is_space:
        index += direction
    return token.doc[index] if 0 <= index < len(token.doc) else None


def _modifier(token: Any) -> Any:
    """The word just before, if it may make a longer name of the term."""
    if token is None or token.lower_ in _PLAIN:
        return None
    if token.tag_ == "POS":
        owner = step(token, -1)
        return None if owner is None or owner.lower_ in _PLAIN else token
    if token.pos_ in _FUNCTION_WORDS or token.is_punct:
        return None
    is_finite_verb = token.tag_ in ("VB", "VBP", "VBZ", "VBD")
    if token.tag_ in ("VB", "VBP") and (earlier := step(token, -1)) is not None:
        is_finite_verb = earlier.lower_ not in ("has", "had", "have", "with", "of")
    return None if is_finite_verb and token.dep_ not in ("amod", "compound") else token


def _follower(token: Any) -> Any:
    """The noun just after, which the term then modifies."""
    if token is None or token.lower_ in _PLAIN or not token.text[0].isalpha():
        return None
    is_noun = token.pos_ in ("NOUN", "PROPN", "X") or token.dep_ in ("amod", "compound")
    return token if is_noun else None


def _determiner(token: Any) -> str:
    """The article or possessive that opens the term's noun phrase, or nothing."""
    while token is not None:
        if token.pos_ == "DET" or token.tag_ in ("PRP$", "POS") or token.lower_ in _ONE:
            return str(token.lower_)
        earlier = step(token, -1)
        joins_adjectives = token.text == "," and earlier is not None and earlier.pos_ == "ADJ"
        modifies = token.pos_ in ("ADJ", "ADV", "NOUN", "PROPN", "NUM") or token.dep_ == "amod"
        modifies |= token.tag_ == "VBG" and earlier is not None and earlier.tag_ == "DT"
        if not (modifies or joins_adjectives or token.text == "-"):
            break
        token = earlier
    return ""
