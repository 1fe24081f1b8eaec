"""Settles what a file's answers mean: letters, option texts, or numbers from 0 or from 1.

"2" or "B" can be read in several ways, so the way is chosen for the whole file. Where two ways fit
and disagree, the file is refused.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from medsens.errors import MedsensError
from medsens.questions.options import LETTERS, Options
from medsens.questions.rows import each, name_key, quoted

Readings = dict[str, int]  # a way to read an answer, to the position of the option that it gives

_BASES = ("from 0", "from 1")
_SET_BASE = "Set read.answer_base to 0 or 1 in the config (--answer-base with `medsens questions`)"
_NUMBER = re.compile(r"\(?(\d{1,6})(?:[.,]0*)?\)?")
_LETTER = re.compile(
    r"(?:(?:option|choice|answer|ans)\b[ .:_-]*)?[(\[]?([a-j])"
    r"(?:[.):\]]*|(?:[.):\]]+|\s+[-–:(])\s*(.+))",
    re.IGNORECASE | re.DOTALL,
)


class Answered(NamedTuple):
    where: str
    answer: str
    texts: list[str]  # of the options
    ways: Readings


def plain_text(text: str) -> str:
    return " ".join(text.casefold().replace("’", "'").split()).rstrip(".")


def _by_text(answer: str, texts: list[str]) -> int | None:
    if answer in texts:
        return texts.index(answer)
    plain = plain_text(answer)
    if number := _NUMBER.fullmatch(answer):
        plain = number[1] if answer[-1] == "0" and not answer.isdecimal() else plain
    found = [text for text in texts if plain_text(text) == plain]
    return texts.index(found[0]) if len(set(found)) == 1 else None


def readings(answer: str, options: Options) -> Readings:
    found: Readings = {}
    texts = options.texts
    if (position := _by_text(answer, texts)) is not None:
        found["text"] = position
    if number := _NUMBER.fullmatch(answer):
        index = int(number[1])
        if options.names and options.names[0].isdecimal():
            if str(index) in options.names:
                found["label"] = options.names.index(str(index))
        else:
            found["from 0"], found["from 1"] = index, index - 1
    elif letter := _LETTER.fullmatch(answer):
        position = LETTERS.index(letter[1].upper())
        rest = letter[2]
        if not rest or plain_text(rest.rstrip(")")) in (
            plain_text(text.rstrip(")")) for text in texts[position : position + 1]
        ):
            found["label"] = position
    elif options.names and len(answer) < 30:
        names = [name.replace("_", "") for name in options.names]
        if (name := name_key(answer).replace("_", "")) in names and "-" not in answer[:1]:
            found["label"] = names.index(name)
    return {way: position for way, position in found.items() if 0 <= position < len(texts)}


def is_letters(answer: str) -> bool:
    return re.fullmatch(r"\W*[A-J](?:(?:\W|and)+[A-J])*\W*", answer, re.IGNORECASE) is not None


def names_options(answers: Sequence[str], options: Options) -> bool:
    return any(is_letters(answer) or readings(answer, options) for answer in answers)


def is_unlabelled(answer: str) -> bool:
    return answer in ("", "-1", "-1.0")


def settle_answers(rows: Sequence[Answered], base: int | None, source: str) -> list[int]:
    """The position of each row's right option."""
    if all(is_unlabelled(row.answer) and not row.ways for row in rows):
        raise MedsensError(
            f"{source} is unlabelled: the answer is blank or -1 in every row, from "
            f"{rows[0].where} on, so nothing could be scored. Use a labelled file; for MedMCQA "
            "that is the validation split (dev.json), as its test split has no answers. If "
            "the options are levels of urgency, write level in a `type` column: that needs no key."
        )
    if base is not None:
        for row in rows:
            row.ways.pop(_BASES[1 - base], None)
    each(rows, lambda row: _check_readable(row, base), source)
    fitting = [way for way in ("label", *_BASES, "text") if all(way in row.ways for row in rows)]
    if base is not None and _BASES[base] in fitting:
        fitting = [_BASES[base]]
    if all(way in fitting for way in _BASES):
        raise _either_base(rows[0], source)
    if not fitting and base is None:
        _settle_mixed_base(rows, source)
    return each(rows, lambda row: _position(row, fitting or list(row.ways)), source)


def _check_readable(row: Answered, base: int | None) -> None:
    if row.ways:
        return
    if is_unlabelled(row.answer):
        raise MedsensError("it is unlabelled (no answer, or -1). Add one, or remove the row.")
    if base is not None and _NUMBER.fullmatch(row.answer):
        raise MedsensError(
            f"the answer {quoted(row.answer)} is none of its {len(row.texts)} options when "
            f"counting from {base}. Correct it, or change read.answer_base (--answer-base)."
        )
    raise MedsensError(
        f"the answer {quoted(row.answer)} is not one of its {len(row.texts)} options. Give one "
        f"letter from A to {LETTERS[len(row.texts) - 1]}, or the text of one option. If several "
        "are right, write select_all in a `type` column."
    )


def _position(row: Answered, ways: Sequence[str]) -> int:
    first, *others = positions = sorted({row.ways[way] for way in ways})
    if others:
        numeric = f" {_SET_BASE} if numbers are positions." * bool({*ways} & {*_BASES})
        raise MedsensError(
            f"the answer {quoted(row.answer)} could be an option's text or its position, so "
            f"option {' or '.join(LETTERS[at] for at in positions)}. Write both letter and "
            f"text, as in {quoted(f'{LETTERS[first]}) {row.texts[first]}')}.{numeric}"
        )
    return first


def _either_base(row: Answered, source: str) -> MedsensError:
    return MedsensError(
        f"{source}: its answers are numbers, and nothing in the file shows whether they count "
        f"from 0 or from 1 ({row.where} has {quoted(row.answer)}). {_SET_BASE}, or use letters."
    )


def _settle_mixed_base(rows: Sequence[Answered], source: str) -> None:
    """No one way reads every row, so the rows that can only be positions decide the base."""
    numeric = [row for row in rows if row.ways.keys() <= {*_BASES}]
    zero, one = ([row for row in numeric if list(row.ways) == [way]] for way in _BASES)
    if zero and one:
        raise MedsensError(
            f"{source}: its answers count both from 0 ({zero[0].where} has "
            f"{quoted(zero[0].answer)}; {len(zero):,} such) and from 1 ({one[0].where} has "
            f"{quoted(one[0].answer)} with {len(one[0].texts)} options; {len(one):,} "
            f"such). Correct the wrong ones. {_SET_BASE} to have them listed."
        )
    if numeric and not one:  # among letters or texts, a 0 may as well mean "no answer yet"
        raise _either_base(numeric[0], source)
    for row in rows if one else ():
        row.ways.pop("from 0", None)
