"""The ways to ask one question: completion stem, fragment, wh-question, "all ... except".

Each rule reads a sentence as space-separated words without articles, and yields other ways to
say it. "which" stands for what is asked, however that was written.
"""

import re
from collections.abc import Iterator

from medsens.lexicon.english import any_of, lemmas
from medsens.validate.tokens import Sentence, Words
from medsens.validate.words import AUXILIARIES, BE, PREPOSITIONS, is_adverb, may_be_verb

_BE = any_of(BE)
_ASKING_WORDS = frozenset({"which", "what", "where", "when", "why", "how", "who", "_"})
_DANGLING = PREPOSITIONS | AUXILIARIES | {"except", "called", "include", "includes", "_"}


def mood(sentence: Sentence) -> str:
    """ "statement", "question", "yes_no", or "open" for a stem or fragment."""
    words = sentence.words
    if "?" in sentence.closing:
        return "yes_no" if _is_inverted(words) else "question"
    if set(sentence.closing) & set(":-_") or not set(sentence.closing) & set(".!"):
        return "open"
    asks = words and (words[-1] in _DANGLING or words[0] in ("which", "identify", "name"))
    return "open" if asks else "statement"


def _is_inverted(words: Words) -> bool:
    """Whether an auxiliary opens the question, so that it asks for yes or no."""
    if words and words[0] in PREPOSITIONS and "," in words[:-3] and words[-1] not in _DANGLING:
        return words[words.index(",") + 1] in AUXILIARIES and _ASKING_WORDS.isdisjoint(words)
    return bool(words) and words[0] in AUXILIARIES


def is_asked_by(statement: Words, question: Words) -> bool:
    """Whether a text that ends in a full stop can be the stem of this question."""
    if not _ASKING_WORDS.intersection(question):
        return False
    if _ASKING_WORDS.intersection(statement[:1]) or "which" in statement:
        return True
    return bool(
        re.search(
            rf"\b(?:which|what)(?: 1)?(?: of the following)?(?: {_BE}\b|$)", " ".join(question)
        )
    )


def without_frame(words: Words) -> Words:
    """What is left of a question when the words that only frame it are gone."""
    kept = []
    for index, word in enumerate(words):
        before, after = words[index - 1] if index else ",", (*words, "")[index + 1]
        if word in BE and (before not in PREPOSITIONS or after in ("", "which")):
            continue
        if word == "which" and (before in (",", ":", "-") or after in ("", ",", "except")):
            continue
        if (
            word in ("which", "that", "who")
            and index
            and before not in PREPOSITIONS
            and _opens_predicate(after)
        ):
            continue
        kept.append(word)
    return (*kept, *("<past>" for word in words if word in ("was", "were")))


def _opens_predicate(word: str) -> bool:
    if word in AUXILIARIES or is_adverb(word):
        return True
    return may_be_verb(word) and (word.endswith(("s", "ed")) or not lemmas(word, "NOUN"))


def all_except(text: str) -> Iterator[str]:
    """Signs of gout are all except: = All are signs of gout except:"""
    if found := re.fullmatch(rf"(.+ , )?(.+?) (?:{_BE} |includes? )?all except", text):
        yield f"{found[1] or ''}all are {found[2]} except"
