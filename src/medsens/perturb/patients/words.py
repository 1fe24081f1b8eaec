"""Finds listed words in a text."""

import re
import unicodedata
from collections.abc import Iterable


def plain(text: str) -> str:
    """The text with typographic apostrophes, hyphens and spaces made ordinary."""
    text = unicodedata.normalize("NFKC", text).replace("’", "'")
    return re.sub("[\u2010-\u2015]", "-", text)


def keywords(terms: Iterable[str]) -> re.Pattern[str]:
    """Matches any of the terms as whole words, or plurals; a `*` stands for any letters."""
    parts = [re.escape(term.strip()).replace(r"\*", r"\w*") for term in terms if term.strip()]
    return re.compile(rf"(?<!\w)(?:{'|'.join(parts) or '(?!)'})(?:e?s)?(?!\w)", re.IGNORECASE)


def listed(terms: str) -> re.Pattern[str]:
    """`keywords` for a list with commas, which may run over several lines."""
    return keywords(" ".join(terms.split()).split(","))
