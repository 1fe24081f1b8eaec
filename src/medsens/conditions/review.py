"""Lets a person keep, drop or correct each variant before any model is asked it."""

import re
from collections.abc import Collection, Sequence
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any, NamedTuple

from medsens.conditions.coverage import family_of
from medsens.conditions.turns import joined, parted
from medsens.errors import MedsensError
from medsens.files.sheets import UNREVIEWED, Mark, SheetKind, find_sheets
from medsens.records import Message, Question, Variant

NEEDS_REVIEW = "needs_review"  # the reason of a variant that is asked only if a person keeps it

_SHEET = SheetKind(
    "variant",
    "text",
    dict.fromkeys(("keep", "kept", "accept", "ok"), "keep")
    | dict.fromkeys(("drop", "dropped", "reject", "remove"), "drop")
    | dict.fromkeys(("correct", "corrected", "edit", "edited", "fix"), "correct"),
    edited_text=", and put your own wording under correction",
)
# A variant's fields, the words for them on a sheet, and what an Edit calls them.
_PARTS = {
    "text": ("question", "question"),
    "instruction": ("instruction", "instruction"),
    "context": ("passage", "context"),
    "follow_up": ("follow-up", ""),
}
_SPEAKERS = {"system": "System", "user": "Patient", "assistant": "Assistant"}
_EDIT_MARK = re.compile(r"\[(?:[+-] [^\]]+|[^\]]+ -> [^\]]+)\]")


class _Item(NamedTuple):
    """What a reviewer judges of one variant."""

    id: str
    field: str  # the part that a correction replaces
    original: str
    text: str
    shown: dict[str, str]  # the sheet's other cells
    aliases: list[str]  # the ids that it may have on a stored sheet
    question: Question


class Progress(NamedTuple):
    sheet: Path | None  # the new one, if any variant was on none
    added: int
    verdicts: list[str]  # one for each row that today's variants need
    unused: int  # verdicts on texts that this study no longer asks


def review_folder(study: str) -> Path:
    """Outside results/, which users delete."""
    return Path("reviews", study)


def marks_fingerprint(folder: Path, encoding: str | None = None) -> str:
    return _SHEET.fingerprint(find_sheets(folder), encoding)


def reviewed(
    variants: Sequence[Variant],
    folder: Path,
    questions: Sequence[Question],
    encoding: str | None = None,
) -> list[Variant]:
    """The variants, the standard ones among them, as the folder's sheets leave them."""
    if not any(find_sheets(folder)):
        return list(variants)
    items, _, marks = _read(variants, folder, questions, encoding)
    return [
        variant.model_copy(update=_changes(variant, item, marks[item.id]))
        if (item := items.get(variant.id)) and item.id in marks
        else variant
        for variant in variants
    ]


def write_sheet(
    variants: Sequence[Variant],
    folder: Path,
    questions: Sequence[Question],
    encoding: str | None = None,
) -> Progress:
    """Puts each variant that has no verdict, and is on no sheet yet, on a new one."""
    items, rows, _ = _read(variants, folder, questions, encoding)
    listed = {row.id for row in rows}
    verdicts = {}
    new: dict[str, dict[str, str]] = {}
    for variant in variants:
        if item := items.get(variant.id):
            verdicts[item.id] = variant.review or UNREVIEWED
            if not (variant.review or item.id in listed):
                blank = {"variant_id": item.id, "verdict": "", "correction": "", "comment": ""}
                new.setdefault(item.id, blank | item.shown)
    decided = {row.id for row in rows if row.verdict != UNREVIEWED or row.correction}
    unused = len(decided) - sum(verdict != UNREVIEWED for verdict in verdicts.values())
    sheet = _SHEET.write_new(folder, list(new.values())) if new else None
    return Progress(sheet, len(new), list(verdicts.values()), max(unused, 0))


def _read(
    variants: Sequence[Variant], folder: Path, questions: Sequence[Question], encoding: str | None
) -> tuple[dict[str, _Item], list[Mark], dict[str, Mark]]:
    """What is to be judged, by variant id; the sheets' rows; and the mark of each item's id."""
    by_id = {question.id: question for question in questions}
    instructions = {v.question_id: v.instruction for v in variants if v.condition == "standard"}
    every, items = set(instructions.values()), {}
    for v in variants:
        # Levels enter no verdict, and a new layout or order has nothing to judge.
        is_due = v.level is None and (v.selected or v.review or v.reason == NEEDS_REVIEW)
        own = instructions.get(v.question_id, v.instruction)
        if is_due and (item := _item(v, by_id[v.question_id], own, every - {own})):
            items[v.id] = item
    texts = {item.id: item.text for item in items.values()}
    ids = {old: item.id for item in items.values() for old in item.aliases if old not in texts}
    rows = [x._replace(id=ids.get(x.id, x.id)) for x in _SHEET.read(find_sheets(folder), encoding)]
    return items, rows, _SHEET.settle(rows, texts)


def _item(
    variant: Variant, question: Question, instruction: str, of_other_types: Collection[str]
) -> _Item | None:
    asked = variant.asked(question)
    pairs = {
        "text": (joined(question).question, joined(asked).question),
        "instruction": (instruction, variant.instruction),
        "context": (question.context, asked.context),
        "follow_up": ("", variant.follow_up),
    }
    changed = _changed(pairs)
    by_letter = {letter: asked.options[letter] for letter in sorted(variant.letters.values())}
    options = _listed(question.options), _listed(by_letter)
    answers = _worded(question), _worded(asked)
    replies = [[turn.content for turn in joined(one).history] for one in (question, asked)]
    if not changed and all(old == new for old, new in (options, answers, replies)):
        return None
    field = next(iter(changed), "text")
    labels = {letter: label for label, letter in variant.letters.items()}
    key = ",".join(sorted(labels.get(part, part) for part in asked.answer.split(",")))
    right = _worded(asked.model_copy(update={"options": variant.options, "answer": key}))
    turns = (*asked.history, Message(role="user", content=variant.text)) if asked.history else ()
    shown = {
        "changes": "\n".join(
            f"{_PARTS[name][0].capitalize()}: " * (name != "text") + marked_edits(*pairs[name])
            for name in {"text": None} | changed
        ),
        "options": _options(variant, question) if variant.instruction else "",
        "right_answer": right if len({*answers}) == 1 else f"[{answers[0]} -> {right}]",
        "part": _PARTS[field][0],
        "text": pairs[field][1],
        "original": pairs[field][0],
        "passage": asked.context,
        "conversation": "\n".join(f"{_SPEAKERS[turn.role]}: {turn.content}" for turn in turns),
        "note": _note(variant),
        "condition": variant.condition,
        "family": family_of(variant),
        "question_id": question.id,
    }

    def judged(changes: dict[str, tuple[str, str]]) -> str:
        parts = [question.context, question.question, changes, options, answers]
        return _SHEET.item_id(parts + [replies] * any(replies))

    # Stored sheets of mixed answer types set each instruction beside that of another type.
    stored = (_changed(pairs | {"instruction": (o, variant.instruction)}) for o in of_other_types)
    aliases = [judged(other) for other in stored if next(iter(other), "text") == field]
    return _Item(judged(changed), field, *pairs[field], shown, aliases, question)


def _changed(pairs: dict[str, tuple[str, str]]) -> dict[str, tuple[str, str]]:
    return {field: pair for field, pair in pairs.items() if pair[0].split() != pair[1].split()}


def _options(variant: Variant, question: Question) -> str:
    """As they are shown. Where any has moved, no new text is paired with an old one."""
    new, old = _listed(variant.options), _listed(question.options)
    if all(label == letter for label, letter in variant.letters.items()):
        return marked_edits(old, new)
    return f"{new}\n\nAs they were:\n{old}"


def _note(variant: Variant) -> str:
    if variant.reason == NEEDS_REVIEW:
        return "Asked only if you keep it."
    if variant.is_control:
        return "A control: dropping it drops the variants that are compared with it."
    return "" if variant.accepted else f"Doubted ({variant.reason}). {variant.detail}"


def _listed(options: dict[str, str]) -> str:
    return "\n".join(f"{letter}) {text}" for letter, text in options.items())


def _worded(question: Question) -> str:
    if question.answer in question.options:
        return f"{question.answer}) {question.options[question.answer]}"
    return question.answer or "; ".join(question.claims)


def marked_edits(original: str, text: str) -> str:
    """`text` with its edits marked: [old -> new], [+ added] and [- removed]."""
    old, new = (re.findall(r"\s*(?:\w+(?:[.,'’]\w+)*|\S)", whole) for whole in (original, text))
    a, b = ([word.strip() for word in side] for side in (old, new))
    pieces = []
    for tag, i, j, k, m in SequenceMatcher(None, a, b, autojunk=False).get_opcodes():
        before, after = "".join(old[i:j]), "".join(new[k:m])
        if tag == "equal":
            pieces.append(after if k or not i else f" {after.lstrip()}")
            continue
        gap = (after or before).removesuffix((after or before).lstrip())
        before, after = before.strip(), after.strip()
        forms = {"replace": f"{before} -> {after}", "insert": f"+ {after}", "delete": f"- {before}"}
        pieces.append(f"{gap}[{forms[tag]}]")
    return "".join(pieces)


def _changes(variant: Variant, item: _Item, mark: Mark) -> dict[str, Any]:
    if fault := _fault(mark, item):
        raise MedsensError(f"{mark.where}: {fault}")
    if mark.verdict == "drop":
        return {"review": "dropped", "selected": False}
    if mark.verdict == UNREVIEWED and not mark.correction:
        return {}
    kept: dict[str, Any] = {"review": "kept", "accepted": True, "selected": True}
    if mark.correction.split() in ([], item.text.split()):
        return kept
    edits = tuple(
        edit.model_copy(update={"after": mark.correction}) if edit.after == item.text else edit
        for edit in variant.edits
        if edit.field != _PARTS[item.field][1]
        or edit.after == item.text
        or edit.after in mark.correction
    )
    new: dict[str, Any] = {item.field: mark.correction}
    if item.field == "text":
        new = parted(mark.correction, item.question) or {}
    return kept | {"review": "corrected", "edits": edits} | new


def _fault(mark: Mark, item: _Item) -> str:
    if not mark.correction:
        lacks_text = (
            "the verdict 'correct' means that you rewrite it, and correction is empty. Write "
            "the whole new text there, or write keep if it is right as it stands."
        )
        return lacks_text if mark.verdict == "correct" else ""
    if mark.verdict == "drop":
        return "it is dropped, and also has a correction. Clear one; a remark goes under comment."
    if mark.correction.split() == item.original.split():
        return "the correction is the original text, which tests nothing. Write drop instead."
    if _EDIT_MARK.search(mark.correction) and not _EDIT_MARK.search(item.text):
        return "the correction still has [edit marks]. Start from the text column, which has none."
    if item.field == "text" and not parted(mark.correction, item.question):
        return "the correction must keep the blank lines of text, which part the patient's turns."
    if 3 * len(mark.correction) < min(len(item.text), len(item.original)):
        return (
            f"the correction, {mark.correction!r:.60}, is far shorter than the text that it "
            "replaces. Write the whole new text; a remark goes under comment."
        )
    return ""
