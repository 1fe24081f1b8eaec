"""Reads a row's options from columns, a list, a mapping or one cell."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from medsens.errors import MedsensError
from medsens.questions.rows import as_text, by_key, parsed, quoted

LETTERS = "ABCDEFGHIJ"

_NOT_APPLICABLE = ("n/a", "N/A", "N/a", "#N/A")
_MISSING = ("NA", "NaN", "nan", "NULL", "null", "-", "–", "--")  # or else a real option
_PREFIX = re.compile(r"[(\[]?(?:([A-Ja-j])(?:[.):\]]|\s+[-–]\s)|(\d\d?)(?:[)\]]|\.\s))\s*(?=\S)")
_SPECIES = re.compile(r"[A-J]\. ?[a-z]{3}")
_ANOTHER_OPTION = re.compile(r"\n|\w[;|,]? \(?[D-J][.)] (?![a-z]{3})\S")
_LABEL = re.compile(r"(?:option|choice|op)?_?([a-z]|\d\d?)")
# Ways to label a prompt's options, each with the fewest that it may find: one a line, or in a run
# of one style. "Hepatitis A. " and "E. coli" can stand inside a line.
_LISTS = (
    (r"(?m)^ *(?:\({0}\)|{0}[.):])\s", 2),
    *((rf"(?<!\S){style}\s", 3) for style in (r"\({0}\)", r"{0}\)", r"{0}\.", "{0}:")),
)
_HEADING = r"(?:\s+(?:answer )?(?:choices|options):)?"


class Options(NamedTuple):
    texts: list[str]
    names: Sequence[str] = ()  # what the file calls each option, where an answer may use that


def lettered(texts: Sequence[str]) -> dict[str, str]:
    return dict(zip(LETTERS, texts, strict=False))


def label_position(label: str) -> int:
    """A letter's or a number's place, with "a" and "1" both at 1."""
    return int(label) if label.isdecimal() else ord(label.lower()) - ord("a") + 1


def read_options(values: Sequence[Any], columns: Sequence[str]) -> Options:
    """No texts, for a row that has no options."""
    if all(not value or value in _NOT_APPLICABLE for value in values) and 0 not in values:
        return Options([])
    if len(values) > 1:
        # A column called "1" does not prove that answers count from 1.
        options = Options(list(values), () if columns[0].isdecimal() else columns)
    else:
        options = _from_value(values[0])
    texts = [as_text(value, f"option {at}") for at, value in enumerate(options.texts, 1)]
    while texts and not texts[-1]:
        texts.pop()
    if "" in texts:
        raise MedsensError(
            f"option {texts.index('') + 1} is blank, but a later one is not. Fill it in, or move "
            "the later ones up and check the answer."
        )
    if len(texts) == 1 or len(texts) > len(LETTERS):
        raise MedsensError(
            f"it has {len(texts)} option{'s' * (len(texts) != 1)}, and a question takes 2 to 10, "
            "or none. Correct the row, or remove it if it is a note or a total."
        )
    return Options(texts, options.names)


def _from_value(value: Any) -> Options:
    if isinstance(value, str):
        value = _from_cell(as_text(value, "the options"))
    if isinstance(value, dict):
        parts = by_key(value.items())
        if isinstance(parts.get("text"), list):  # parallel lists of labels and texts
            labels = parts.get("label")
            if not isinstance(labels, list) or len(labels) != len(parts["text"]):
                return Options(parts["text"])
            return _from_pairs(list(zip(labels, parts["text"], strict=True)))
        return _from_pairs(list(value.items()))
    if not isinstance(value, list | tuple):
        return Options([value])
    if value and all(isinstance(item, dict) for item in value):
        pairs = [_pair(item) for item in value]
        if all(label is not None for label, _ in pairs):
            return _from_pairs(pairs)
        return Options([text for _, text in pairs])
    return Options(list(value))


def _pair(item: dict[str, Any]) -> tuple[Any, Any]:
    parts = by_key(item.items())
    texts = [parts[x] for x in ("text", "value", "content", "option", "atext") if x in parts]
    labels = [parts[x] for x in ("key", "label", "letter", "id", "aid") if x in parts]
    if not texts and len(item) != 1:
        raise MedsensError(f'the option {quoted(item)} has no "text" or "value". Add one.')
    return (next(iter(labels), None), texts[0]) if texts else next(iter(item.items()))


def _from_pairs(pairs: list[tuple[Any, Any]]) -> Options:
    named = by_key(pairs)
    labels = [_LABEL.fullmatch(name) for name in named]
    if len(named) < len(pairs):
        raise MedsensError("two options have the same label. Give each its own.")
    if not (named and all(labels)):
        return Options(list(named.values()), list(named))
    ordered = sorted((label_position(label[1]), label[0]) for label in labels if label)
    places, names = [place for place, _ in ordered], [name for _, name in ordered]
    if places[0] > 1 or places != list(range(places[0], places[0] + len(places))):
        raise MedsensError(
            f"its options are labelled {', '.join(names).upper()}, with a gap. Add the missing "
            "option, or relabel them and check the answer."
        )
    return Options([named[name] for name in names], names)


def _from_cell(cell: str) -> Any:
    """A list as JSON, Python or NumPy print it, or options on lines, between bars or labelled."""
    if (literal := parsed(cell)) is not cell:
        return literal
    is_labelled = re.match(r"\(?[Aa][.):]", cell) and not (
        "\n" in cell and _like_species(cell.split("\n"))
    )
    if is_labelled and len(parts := _split_at_labels(cell)) > 1:
        return parts
    separator = "\n" if "\n" in cell else "|"
    return [part for part in cell.split(separator) if part.strip() or separator == "|"]


def _split_at_labels(cell: str) -> list[str]:
    gap = r"\n" if re.search(r"\n\s*\(?[Bb][.):]", cell) else r"[\s;|,]"
    opening, closing = ("(", cell[2]) if cell[0] == "(" else ("", cell[1])
    starts = [0]
    for letter in LETTERS[1:] if cell[len(opening)] == "A" else LETTERS[1:].lower():
        label = re.compile(rf"{gap} ?({re.escape(opening + letter + closing)})")
        found = list(label.finditer(cell, starts[-1]))
        if len(found) > 1:
            raise MedsensError(f"the label {letter} is in its options twice. Put each in a column.")
        if not found:
            break
        starts.append(found[0].start(1))
    if len(starts) > 1 and _ANOTHER_OPTION.search(cell, starts[-1] + 2):
        raise MedsensError(
            f"its last labelled option, {quoted(cell[starts[-1] :])}, seems to hold another. "
            "Label each in turn, or put each in a column."
        )
    ends = [*starts[1:], len(cell)]
    return [cell[start:end].rstrip(" \n;|,") for start, end in zip(starts, ends, strict=True)]


def without_prefixes(rows: Sequence[Options]) -> list[Options]:
    """Drops "A." and the like, but not the genus from "B. cereus" and "C. difficile"."""
    stripped = [_strip(options) for options in rows]
    is_usual = 2 * sum(map(bool, stripped)) > sum(bool(options.texts) for options in rows)
    return [
        found if found and (is_usual or not _like_species(options.texts)) else options
        for options, found in zip(rows, stripped, strict=True)
    ]


def without_padding(rows: Sequence[dict[str, str]], answers: Sequence[str]) -> None:
    """Drops the "n/a" that fills a row's unused options; "NA" and the like if many rows end so."""
    ends = Counter(next(reversed(options.values())) for options in rows if options)
    right = {options.get(answer) for options, answer in zip(rows, answers, strict=True)}
    usual = [text for text in _MISSING if ends[text] >= max(2, len(rows) / 10)]
    padding = {*_NOT_APPLICABLE, *usual} - right
    for options, answer in zip(rows, answers, strict=True):
        while len(options) > 2 and options[last := max(options)] in padding and last not in answer:
            del options[last]


def without_repeated_options(stem: str, texts: Sequence[str]) -> str:
    """Some banks print the options again at the end of the stem, where they would be reworded."""
    if not texts or not stem.rstrip(".").lower().endswith(texts[-1].rstrip(".").lower()):
        return stem
    listed = "".join(
        rf"[\s,;]+[(\[]?(?:{letter}|{at})[.):\]]\s*{re.escape(text.rstrip('.'))}\.?"
        for at, (letter, text) in enumerate(zip(LETTERS, texts, strict=False), 1)
    )
    return re.sub(rf"(?<=\S){_HEADING}{listed}$", "", stem, flags=re.IGNORECASE)


def split_options(prompt: str) -> tuple[str, list[str]]:
    """The text before a prompt's last list of options, and those options."""
    prompt = prompt.strip()
    for label, least in _LISTS:
        for first in list(re.finditer(label.format("A"), prompt))[:-6:-1]:
            run = [first]
            for letter in LETTERS[1:]:
                if not (found := re.compile(label.format(letter)).search(prompt, run[-1].end())):
                    break
                run.append(found)
            if len(run) >= least:
                texts = [prompt[a.end() : b.start()] for a, b in pairwise(run)]
                last = re.split(r"\n|<\|", prompt[run[-1].end() :])[0]  # or a template's mark
                return prompt[: first.start()].strip(), [text.strip() for text in (*texts, last)]
    return prompt, []


def options_in_stem(stem: str) -> tuple[str, Options]:
    """The options that end a stem, if any do."""
    before, texts = split_options(stem)
    if not (before and texts and all(texts)):
        return stem, Options([])
    is_last = stem.removesuffix("Answer:").rstrip().endswith(texts[-1])
    return re.sub(f"(?i){_HEADING}$", "", before, count=1), Options(texts if is_last else [])


def _like_species(texts: Sequence[str]) -> bool:
    return all(_SPECIES.match(text) for text in texts if _PREFIX.match(text))


def _strip(options: Options) -> Options | None:
    texts = options.texts
    if not any(map(_PREFIX.match, texts[:2])):
        return None
    prefixes = [_PREFIX.match(text) for text in texts]
    places = [label_position(found[1] or found[2]) if found else 0 for found in prefixes]
    rests = [
        text[found.end() :] if found else text for text, found in zip(texts, prefixes, strict=True)
    ]
    in_place = [place == at for at, place in enumerate(places, 1)]
    if all(in_place):
        numbered = all(found and found[2] for found in prefixes)
        return Options(rests, [str(place) for place in places] if numbered else options.names)
    if _like_species(texts):
        return None
    if sorted(places) == list(range(1, len(texts) + 1)) and not options.names:
        return Options([rest for _, rest in sorted(zip(places, rests, strict=True))])
    if len(texts) > 2 and in_place.count(False) == 1:  # the typist forgot one
        kept = [rests[at] if fits else texts[at] for at, fits in enumerate(in_place)]
        return Options(kept, options.names)
    return None
