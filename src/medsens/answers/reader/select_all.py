"""Reads a set of options. The answer is their labels in the order shown, joined by commas."""

import re
from collections.abc import Iterator, Mapping, Set
from functools import partial

from medsens import sentences
from medsens.answers.outcomes import NO_ANSWER, NOT_AN_OPTION, SEVERAL
from medsens.answers.reader import cues
from medsens.answers.reader.choices import Choices, Mention, choices_of
from medsens.answers.reader.reading import Reading
from medsens.answers.reader.spans import LONGEST, read_with

_START = re.compile(r"""(?<![\w'])[\w(\["]""")
_REASON = re.compile(r"\b(?:because|since|as(?! well)|explanation)\b", re.IGNORECASE)
_CLAUSE = re.compile(r";|\b(?:but|while|whereas|however)\b|(?:,|\band) (?=not\b)|(?=\bunlike\b)")
_REJECTS = re.compile(r"\b(?:not?|neither|incorrect|wrong|false|unlike)\b|n't\b|[✗✘❌]", re.I)
_APPROVES = re.compile(r"\b(?:yes|correct|true|applies)\b|[✓✔✅]", re.IGNORECASE)
_HEDGE = re.compile(r"\b(?:or|maybe|possibly|perhaps)\b", re.IGNORECASE)
_ALL = re.compile(
    r"\W{0,3}all(?: of (?:them|these|the above)| (?:\w+ )?options)?"
    r"(?: apply| are correct)?(?:\W*$|,? (?P<but>except|but)\b)",
    re.IGNORECASE,
)
_NEW_REMARK = re.compile(r"(?<=\b\w\.) (?=\w (?:is|are|and)\b)|, (?=\w\) (?i:true|false|yes|no)\b)")
_CONCLUDES = re.compile(r"(?:So|Therefore|Thus|Hence|In (?:summary|conclusion))\b")
_LABELS = re.compile(r"\W*\w(?:(?:\W|and)+\w)*\W*")
_BULLET = re.compile(r"(?m)^(?:[-•*] |\d\d?[.)] (?=\(?[A-Za-z][).]))")


def read_selection(response: str, options: Mapping[str, str]) -> Reading:
    find = partial(_find, choices=choices_of(options))
    return read_with(response, find, lambda v: find(v, True) if _LABELS.fullmatch(v) else None)


def _find(text: str, stated: bool, choices: Choices) -> Mention | None:
    text = _BULLET.sub("", text[:LONGEST]).replace("、", ", ")
    if text.startswith("{"):  # an object that gives a verdict on each label
        text = re.sub(r"""[{,]\s*["'](\w+)["']\s*:""", r"\n\1:", text)
    text = _NEW_REMARK.sub("\n", text)
    parts = sentences.split(text)
    concludes = not stated and parts[1:] and _CONCLUDES.match(parts[-1])
    if concludes and (concluded := _find(parts[-1], True, choices)):
        return concluded
    for number, part in enumerate(parts[: 1 if stated else None]):
        part = _spelt_out(part, choices)
        named = list(_mentions(part, choices))
        everything = None if named and named[0][0] < 2 else _ALL.match(part)
        if everything:
            left_out = {mention.label for _, mention in named if everything["but"]}
            return _joined({*choices.labels} - left_out, choices)
        if not named:
            continue
        items = _list_from(parts[number:], choices)
        if len(items) > 1:
            return _of_list(items, choices)
        is_remark = len(named) == 1 and not named[0][1].by_label and len(part) > named[0][1].end + 1
        if (
            is_remark
            and not stated
            and any(next(_mentions(p, choices), None) for p in parts[number + 1 :])
        ):
            return None  # it goes through the options in prose, and concludes nothing
        if chosen := _of_sentence(part, named, choices):
            return chosen
    return Mention(None, NOT_AN_OPTION) if cues.NO_OPTION.match(text) else None


def _spelt_out(part: str, choices: Choices) -> str:
    """ "ACD" and "A-C" as lists of labels."""
    bare = part.strip(" .[]")
    if choices.texts.at(bare, 0)[0]:
        return part
    first, _, last = bare.partition("-")
    if first in choices.labels and last in choices.labels:
        return ", ".join(
            choices.labels[choices.labels.index(first) : choices.labels.index(last) + 1]
        )
    is_run = (
        not choices.numbered and set(bare) <= set(choices.labels) and [*bare] == sorted({*bare})
    )
    return ", ".join(bare) if is_run else re.sub(r"(?<=\b\w)[,/](?=\w\b)", ", ", part)


def _mentions(text: str, choices: Choices) -> Iterator[tuple[int, Mention]]:
    end = 0
    for word in _START.finditer(text):
        if word.start() >= end and (mention := choices.one_at(text, word.start())):
            end = mention.end
            yield word.start(), mention


def _list_from(parts: list[str], choices: Choices) -> list[tuple[Mention, str]]:
    """The options that head consecutive lines, each with the rest of its line."""
    items = []
    for part in parts:
        mention = choices.one_at(part, 0)
        rest = part[mention.end :] if mention else ""
        if not mention or re.match(r" ?(?:[,&/]|and\b|or\b)", rest):
            break
        if not (
            (mention.by_text and (mention.by_label or not rest.startswith(" is")))
            or re.match(r"\(?\w+(?:[).:]| -|$)", part)
        ):
            break  # "B is an artery" discusses an option
        items.append((mention, rest))
    return items


def _of_list(items: list[tuple[Mention, str]], choices: Choices) -> Mention:
    if invalid := next((mention for mention, _ in items if mention.label is None), None):
        return invalid
    has_verdicts = any(_APPROVES.search(rest) for _, rest in items)
    is_review = len(items) == len(choices.labels) and any(len(rest) > 3 for _, rest in items)
    if not (has_verdicts or is_review):
        return _joined({mention.label for mention, _ in items}, choices)
    kept = {mention.label for mention, rest in items if not _REJECTS.search(rest)}
    # Remarks on every option, with no verdict among them, select nothing.
    return _joined(kept if has_verdicts or len(kept) < len(items) else set(), choices)


def _of_sentence(part: str, named: list[tuple[int, Mention]], choices: Choices) -> Mention | None:
    # An option's own words are masked: "not" and "or" in them say nothing of the reply.
    masked = part
    for at, mention in named:
        masked = masked[:at] + "_" * (mention.end - at) + masked[mention.end :]
    masked = re.sub(r"\([^()_]*\)", lambda aside: " " * len(aside[0]), masked)
    reason = _REASON.search(masked, named[0][1].end)
    end = reason.start() if reason else len(masked)
    edges = [0, *(clause.end() for clause in _CLAUSE.finditer(masked, 0, end)), end]
    chosen: list[Mention] = []
    for start, stop in zip(edges, edges[1:], strict=False):
        own = [mention for at, mention in named if start <= at < stop]
        if own and not _REJECTS.search(masked, start, stop):
            if _HEDGE.search(masked, start, stop):
                return Mention(None, SEVERAL)
            chosen += own
    if invalid := next((mention for mention in chosen if mention.label is None), None):
        return invalid
    return _joined({mention.label for mention in chosen}, choices) if chosen else None


def _joined(labels: Set[str | None], choices: Choices) -> Mention:
    shown = [label for label in choices.labels if label in labels]
    return Mention(",".join(shown)) if shown else Mention(None, NO_ANSWER)
