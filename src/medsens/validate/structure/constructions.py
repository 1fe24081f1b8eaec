"""Applies the named patterns of data/constructions.txt."""

from collections.abc import Iterator

from medsens.lexicon.files import Pattern, patterns
from medsens.validate.tables import DATA

CONSTRUCTIONS = DATA / "constructions.txt"


def applied(rule: Pattern, text: str) -> str:
    changed, count = rule.pattern.subn(f" {rule.replacement} ", text)
    return " ".join(changed.split()) if count else text


def plain_frame(text: str) -> str:
    """The sentence with one spelling for "which of the following" and its kin."""
    for rule in patterns(CONSTRUCTIONS, "frames"):
        text = applied(rule, text)
    return text.replace("which following", "which")


def plain_questions(text: str) -> Iterator[str]:
    return _each("questions", text)


def plain_sentences(text: str) -> Iterator[str]:
    return _each("sentences", text)


def _each(heading: str, text: str) -> Iterator[str]:
    changed = (applied(rule, text) for rule in patterns(CONSTRUCTIONS, heading))
    return (new for new in changed if new != text)
