"""Cuts a text into sentences, by its punctuation.

A parser's boundaries fall inside fragments and tables of results, and it is slow to load.
"""

import re
from collections.abc import Iterator

Span = tuple[int, int]

REACH = 600  # characters that `around` reads on each side
_LOOK_BACK = 24  # characters; enough for any abbreviation or label

_GAP = re.compile(
    r"""(?<!\s)\s+
      | (?<=[a-z\d)%][.?!])(?=[A-Z][a-z]+\ |A\ )  # the space was left out: "a cough.He has"
      | (?<=[A-Z]{2}[.?])(?=Wh[a-z]+\ )""",
    re.VERBOSE,
)
_MARK = re.compile(r"""([.?!])["'”’)\]*]*\Z""")
_CAPITAL_OR_DIGIT = re.compile(r"""["'“‘(\[*]{0,4}[^\W_a-z]""")
_ABBREVIATION = re.compile(
    r"\b(?:Dr|Mr|Mrs|Ms|Prof|St|[Vv]s|e\.g|i\.e|[Aa]pprox|[Ff]ig|[Vv]it|[Hh]ep|[Ii]nj|Tab)\.\Z"
)
_NUMBER_SIGN = re.compile(r"\b[Nn]o\. \d")
_LIST_LABEL = re.compile(r"(?:\A|\n)[ *#(-]*(?:Q?\d{1,3}|[A-Za-z])\.\Z")
_INITIAL = re.compile(r"(?<![\w°/])(?<!itamin )(?<!epatitis )(?<![°\d] )[A-Z]\.\Z")
_OPENER = re.compile(
    r"(?:The|This|That|These|There|He|She|His|Her|It|Its|They|I|My|We|You|An?|On|In|If|Wh[a-z]+"
    r"|How|However)\b(?!\.)"
)
_UNFINISHED = re.compile(r"\b(?:of|the|in|an?|with|and|to)\Z")


def spans(text: str, *, wrapped: bool = False) -> list[Span]:
    """Where each sentence starts and ends: with its closing marks, without the space around it.

    Each line is a sentence of its own, as in a list or a table. With `wrapped`, a line that
    plainly continues the one before it does not start one.
    """
    return list(_spans(text, 0, len(text), wrapped))


def split(text: str, *, wrapped: bool = False) -> list[str]:
    return [text[start:end] for start, end in _spans(text, 0, len(text), wrapped)]


def around(text: str, at: int, *, wrapped: bool = False) -> Span:
    """The sentence that holds a position, or the last before it. A very long one is cut short."""
    found = (at, at)
    for span in _spans(text, max(0, at - REACH), min(len(text), at + REACH), wrapped):
        if span[0] > at:
            break
        found = span
    return found


def _spans(text: str, start: int, stop: int, wrapped: bool) -> Iterator[Span]:
    part = text[start:stop]
    start, stop = stop - len(part.lstrip()), start + len(part.rstrip())
    for gap in _GAP.finditer(text, start, stop):
        if gap.start() > start and _is_break(text, gap, wrapped):
            yield start, gap.start()
            start = gap.end()
    if start < stop:
        yield start, stop


def _is_break(text: str, gap: re.Match[str], wrapped: bool) -> bool:
    end, following = gap.span()
    before = (max(0, end - _LOOK_BACK), end)
    if "\n" in gap[0]:
        continues = text[following].islower() or _UNFINISHED.search(text, *before)
        if not (wrapped and continues):
            return True
    mark = None if text[end - 1].isalnum() else _MARK.search(text, *before)
    if not mark:
        return False
    if mark[1] != "." and mark.end(1) == end:
        return True
    if not _CAPITAL_OR_DIGIT.match(text, following):
        return False  # "E. coli", "5 mg. daily"
    if _ABBREVIATION.search(text, *before) or _LIST_LABEL.search(text, *before):
        return False
    if _NUMBER_SIGN.match(text, max(0, end - 3)):
        return False
    # "John F. Kennedy" and "is B. Pneumonia" go on; "protein C. She" does not.
    return not _INITIAL.search(text, *before) or bool(_OPENER.match(text, following))
