"""Recognises a list of whole terms in another order.

Where an item has words of its own, they may reach the other items ("severe headache and nausea"),
and no rule can know. So only a list of bare terms, at the end of its sentence, is free to move.
"""

import re
from collections.abc import Callable

from medsens.lexicon.english import word_set
from medsens.lexicon.inflect import singular
from medsens.validate.tables import listed_values
from medsens.validate.tokens import Words
from medsens.validate.words import LOCAL_SIGNS, NEGATIONS, SYMPTOMS, is_only_a_noun

IsTerm = Callable[[Words], bool]

_ORDERED = word_set(
    """respectively then followed order ordered sequence sequential sequentially successively
    subsequently finally arrange steps ratio former latter chronologically turn consecutively
    progresses progressed afterwards thereafter"""
)
# After any other word the first item may belong to it alone: "cough with blood and fever".
_LIST = re.compile(
    r"(?P<opening>.*\b(?:has|had|(?<=medications )are|includes?|takes|reports|shows|reveals"
    r"|(?:history|because|complains|complaining|complaints) of"
    r"|(?:significant|notable|remarkable|positive|admitted) for"
    r"|(?:presents|presented|diagnosed|treated|department|room|clinic|physician|office) with)) "
    r"(?P<items>[^,]+(?: , [^,]+)*(?: ,)? and [^,]+)"
)
_DATED = re.compile(r"\d.* history of$")  # "a 2-day history of" may date the first item alone


def same_but_for_a_list(first: Words, second: Words, is_term: IsTerm) -> bool:
    ours, theirs = (_LIST.fullmatch(" ".join(words)) for words in (first, second))
    if not (ours and theirs) or ours["opening"] != theirs["opening"]:
        return False
    if (_ORDERED | NEGATIONS).intersection(first) or _DATED.search(ours["opening"]):
        return False
    items = _items(ours["items"])
    return items == _items(theirs["items"]) and _are_free(items, is_term)


def _items(listed: str) -> list[Words]:
    return sorted(tuple(item.split()) for item in re.split(r" (?:, and|and|,) ", listed))


def _are_free(items: list[Words], is_term: IsTerm) -> bool:
    names = [item for item in items if len(item) > 1]
    # "Acute" and "left" may reach the next item, even from inside a term.
    if not all(is_term(name) and not listed_values(name[0]) for name in names):
        return False
    words = [item[0] for item in items if len(item) == 1]
    # In "joint pain and swelling", the swelling is the joint's.
    return all(
        (is_term((word,)) or is_only_a_noun(word) or word in SYMPTOMS)
        and not (names and singular(word) in LOCAL_SIGNS)
        for word in words
    )
