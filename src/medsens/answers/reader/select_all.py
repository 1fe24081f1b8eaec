"""Reads a set of options. The answer is their labels in the order shown, joined by commas."""

import re
from collections.abc import Iterator, Mapping
from functools import partial

from medsens import sentences
from medsens.answers.outcomes import NOT_AN_OPTION, SEVERAL
from medsens.answers.reader import cues
from medsens.answers.reader.choices import Choices, Mention, choices_of
from medsens.answers.reader.reading import LONGEST, Reading, read_with

_START = re.compile(r"""(?<![\w'])[\w(\["]""")
_LABELS = re.compile(r"\W*\w(?:(?:\W|and)+\w)*\W*")
_NEW_REMARK = re.compile(  # also the next verdict of {"A": true, "B": false}
    r"""(?<=\b\w\.) (?=\w (?:is|are|and)\b)|[{,] ?"?(?=\w"?[:)] ?"?(?i:true|false|yes|no)\b)"""
    r"|^(?:[-•*] |\d\d?[.)] (?=\(?[A-Za-z][).]))",
    re.MULTILINE,
)
# Where a list of chosen options ends, and what may stand in and around it. An option is "@".
_END = re.compile(
    r"(?i);(?!\W*(?:and\W*)?$)|\b(?:but|while|whereas|because|since|as(?! well)|and not)\b|, not\b"
)
_LIST = re.compile(r"(?i)([^@]*)@(?:(?:\W|and\b|the\b|as well as|options?\b)*@)*([^@]*)")
_REJECTS = re.compile(r"(?i)\b(?:not?|neither|incorrect|wrong|false|unlike|except)\b|n't\b|[✗✘❌]")
_APPROVES = re.compile(r"(?i)\b(?:yes|correct|true|applies)\b|[✓✔✅]")
_ALL = re.compile(r"(?i)\W*all(?: of (?:them|these|the above)| (?:\w+ )?options)?(?: apply)?,? ?")


def read_selection(response: str, options: Mapping[str, str]) -> Reading:
    find = partial(_find, choices=choices_of(options))
    return read_with(response, find, lambda v: find(v, True) if _LABELS.fullmatch(v) else None)


def _find(text: str, stated: bool, choices: Choices) -> Mention | None:
    said = sentences.split(_NEW_REMARK.sub("\n", text[:LONGEST].replace("、", ", "))) or [""]
    if said[1:] and not stated and cues.CONCLUDING.match(said[-1]):
        return _listed(*_masked(said[-1], choices), choices)
    masked = [_masked(_spelt_out(sentence, choices), choices) for sentence in said]
    if not stated and not masked[0][1] and said[0].endswith(":"):
        del masked[0]
    if any(named and re.search(r"(?i)\b(?:also|too)\b", own) for own, named in masked[1:3]):
        return None
    items = [*_items(masked)]
    if len(items) < 2:
        none = Mention(None, NOT_AN_OPTION) if cues.NO_OPTION.match(text) else None
        return _listed(*masked[0], choices) or none if masked else None
    remarks = [rest for _, rest in items if len(rest) > 3]
    if not any(_APPROVES.search(rest) or _REJECTS.search(rest) for rest in remarks):
        # Remarks on every option, with no verdict among them, select nothing.
        is_review = remarks and len(items) == len(choices.labels)
        return None if is_review else _joined([one for one, _ in items], choices)
    if len(items) == len(choices.labels) or any(map(_APPROVES.search, remarks)):
        return _joined([one for one, rest in items if not _REJECTS.search(rest)], choices)
    return None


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


def _items(masked: list[tuple[str, list[Mention]]]) -> Iterator[tuple[Mention, str]]:
    """The options that head the first lines, each with the rest of its line."""
    for text, named in masked:
        if not text.startswith("@") or re.match(r"@ ?(?:[,&/]|and\b|or\b)", text):
            return
        if text.startswith(("@ is", "@ are")) and not (named[0].by_label and named[0].by_text):
            return  # "B is an artery" discusses an option
        yield named[0], text[1:]


def _listed(text: str, named: list[Mention], choices: Choices) -> Mention | None:
    if everything := _ALL.match(text):
        rest = re.sub(r"\W|are correct|and\b", "", text[everything.end() :])
        if rest == ("" if not named else "except"):
            kept = {*choices.labels} - {mention.label for mention in named}
            return _joined([Mention(label) for label in kept], choices)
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
