"""Reads a set of options. The answer is their labels in the order shown, joined by commas."""

import re
from collections.abc import Mapping
from functools import partial
from itertools import takewhile

from medsens import sentences
from medsens.answers.outcomes import NOT_AN_OPTION, SEVERAL
from medsens.answers.reader import cues
from medsens.answers.reader.choices import Choices, Mention, choices_of
from medsens.answers.reader.reading import LONGEST, Reading, read_with

_START = re.compile(r"""(?<![\w'])[\w(\["]""")
_LABELS = re.compile(r"\W*\w(?:(?:\W|and)+\w)*\W*")
_BULLET = re.compile(r"(?m)^(?:[-•*] |\d\d?[.)] (?=\(?[A-Za-z][).]))")
_NEW_REMARK = re.compile(r"(?<=\b\w\.) (?=\w (?:is|are|and)\b)")
# Where a list of chosen options ends, and what may stand in and around it. An option is "@".
_END = re.compile(
    r"(?i);(?!\W*(?:and\W*)?$)|\b(?:but|while|whereas|because|since|as(?! well)|and not)\b|, not\b"
)
_LIST = re.compile(r"(?i)([^@]*)@(?:(?:\W|and\b|the\b|as well as|options?\b)*@)*([^@]*)")
_REJECTS = re.compile(r"(?i)\b(?:not?|neither|incorrect|wrong|false|unlike|except)\b|n't\b|[✗✘❌]")
_ITEM = re.compile(r"@(?! ?(?:[,&/]|(?:and|or)\b))")
_VERDICT = re.compile(r"(?i)@[^\w?@]*(?:yes|no|true|false|(?:in)?correct)?[^\w?@]*")
_ALL = re.compile(
    r"(?i)\W*all(?: of (?:them|these|the above)| (?:\w+ )?options)?(?: apply| are correct)?\W*"
)


def read_selection(response: str, options: Mapping[str, str]) -> Reading:
    find = partial(_find, choices=choices_of(options))
    return read_with(response, find, lambda v: find(v, True) if _LABELS.fullmatch(v) else None)


def _find(text: str, stated: bool, choices: Choices) -> Mention | None:
    said = sentences.split(_NEW_REMARK.sub("\n", _BULLET.sub("\n", text[:LONGEST]))) or [""]
    if said[1:] and not stated and cues.CONCLUDING.match(said[-1]):
        return _listed(*_masked(said[-1], choices), choices)
    masked = [_masked(_spelt_out(sentence, choices), choices) for sentence in said]
    if not stated and not masked[0][1] and said[0].endswith(":"):
        del masked[0]
    if any(named and re.search(r"(?i)\b(?:also|too)\b", own) for own, named in masked[1:3]):
        return None
    items = [*takewhile(_is_item, masked)]
    if len(items) > 1:  # one option a line, with at most a verdict beside it
        if not all(_VERDICT.fullmatch(own) for own, _ in items):
            return None
        return _joined([named[0] for own, named in items if not _REJECTS.search(own)], choices)
    none = Mention(None, NOT_AN_OPTION) if cues.NO_OPTION.match(text) else None
    return _listed(*masked[0], choices) or none if masked else None


def _is_item(line: tuple[str, list[Mention]]) -> bool:
    """Whether one option heads the line. "B is an artery" only discusses one."""
    text, named = line
    return bool(_ITEM.match(text)) and (named[0].by_text or not text.startswith(("@ is", "@ are")))


def _spelt_out(sentence: str, choices: Choices) -> str:
    """ "ACD" and "A-C" as lists of labels."""
    bare, labels = sentence.strip(" .[]"), choices.labels
    first, _, last = bare.partition("-")
    if first in labels and last in labels:
        return ", ".join(labels[labels.index(first) : labels.index(last) + 1])
    is_run = [*bare] == sorted({*bare} & {*labels}) and not choices.texts.at(bare, 0)[0]
    return ", ".join(bare) if is_run else re.sub(r"(?<=\b\w)[,/](?=\w\b)", ", ", sentence)


def _masked(sentence: str, choices: Choices) -> tuple[str, list[Mention]]:
    """An option's own "not" and "or" say nothing of the reply, and nor does a gloss."""
    text, named, end = "", [], 0
    for word in _START.finditer(sentence := sentence.replace("@", " ")):
        if word.start() >= end and (mention := choices.one_at(sentence, word.start())):
            text, end = f"{text}{sentence[end : word.start()]}@", mention.end
            named.append(mention)
    return re.sub(r"\([^()@]*\)", "", text + sentence[end:]), named


def _listed(text: str, named: list[Mention], choices: Choices) -> Mention | None:
    if _ALL.fullmatch(text):
        return Mention(",".join(choices.labels))
    text = _END.split(text)[0]
    if re.search(r"@.*\b(?:or|maybe|possibly|perhaps)\b.*@", text):
        return Mention(None, SEVERAL)
    whole = _LIST.fullmatch(text)
    if not whole or _REJECTS.search(text) or (text.count("@") == 1 and len(whole[2]) > 14):
        return None
    return _joined(named[: text.count("@")], choices)


def _joined(named: list[Mention], choices: Choices) -> Mention | None:
    labels = {mention.label for mention in named}
    chosen = Mention(",".join(label for label in choices.labels if label in labels))
    return next((one for one in named if one.label is None), chosen if labels else None)
