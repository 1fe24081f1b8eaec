"""Decides which columns hold which part of a question."""

import re
import shlex
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from difflib import get_close_matches
from typing import Any

from medsens.answers.table import ANSWER_TYPES, is_type
from medsens.config.questions import ReadSettings
from medsens.errors import MedsensError, suggest
from medsens.questions.answers import names_options
from medsens.questions.conversations import holds_messages, is_transcript
from medsens.questions.options import label_position, read_options
from medsens.questions.rows import as_answer, name_key

Values = Sequence[Mapping[str, Any]]  # each row's, by column key
Columns = dict[str, list[str]]  # a field to its columns' keys; "others" has those of none
Names = Mapping[str, Sequence[str]]  # a field to the groups of names that its columns may have

# Names are compared without case, spaces or punctuation. The first group that a file has wins.
_NAMES = {
    "id": (
        "id",
        "questionid qid itemid uid uuid pubid pmid",
        "questionnumber questionno qno itemnumber",
        "uniqueid promptid messageid",
    ),
    "question": (
        "question questions questiontext questionstem stem sent1",
        "prompt query q",
        "text input item",
        "fullquestion qtext",
    ),
    # Never a bare "notes" or "history", which may hold a remark that gives the answer away.
    "note": (
        "patientnote patientnotes clinicalnote clinicalnotes casenote casenotes casevignette "
        "casedescription clinicalcontext clinicalhistory patienthistory hpi "
        "patientmessage patientsmessage messagetext message",
    ),
    "history": ("history chathistory conversationhistory conversation dialogue messages turns",),
    "options": ("options choices answeroptions answerchoices alternatives endings", "answers"),
    "answer": (
        "answeridx answerindex answerletter answerkey answerlabel cop correct correctanswer "
        "correctoption correctchoice correctindex correctidx correctletter rightanswer "
        "goldanswer finaldecision answer answertext ans",
        "gold goldlabel groundtruth key",
        "label target solution",
        "correctanswers ra freeformanswer referenceanswer expectedanswer groundtruthanswer",
        "goldstandard",
    ),
    "explanation": (
        "explanation exp rationale longanswer groundtruthexplanation",
        "reasoning justification feedback",
    ),
    "subject": ("subject subjectname", "specialty speciality discipline", "category", "topic"),
    "context": ("context contexts passage abstract vignette clinicalvignette scenario case",),
}
# What answers other than one option need. A bank of multiple choice may use these names otherwise.
KEY_FIELDS = {
    "type": ("answertype", "type", "questiontype"),
    "unit": ("unit units",),
    "tolerance": ("tolerance tol margin",),
    "range": ("range acceptedrange acceptablerange",),
    "min": ("min minimum low lower lowerlimit lowerbound",),
    "max": ("max maximum high upper upperlimit upperbound",),
    "levels": ("levels scale possibleanswers",),
    "alternatives": (
        "alternatives alternativeanswers acceptedalternatives acceptedanswers acceptableanswers "
        "accepted accept alsoaccept alsoaccepted synonyms aliases",
    ),
    "claims": ("claims requiredclaims musthave mustinclude mustmention keypoints",),
    "forbidden": ("forbidden forbiddenclaims mustnot mustnotsay mustnotinclude mustnothave",),
}
_FIELDS: Names = {**_NAMES, **KEY_FIELDS}
STEM_FIELDS = ("question", "note", "history")
ANSWER_FIELDS = ("answer", "claims", "range", "min", "levels", "type", "forbidden")  # any will do
_JOINED = ("question", "note", "answer", "context")
_OPTION = re.compile(
    r"(op|opt|option|options|choice|choices|answer|ans|answeroption|answerchoice|alternative"
    r"|response|ending)([a-z]|\d\d?)(?:text)?|()([a-k]|\d\d?)"
)


def _bare(key: str) -> str:
    return key.replace("_", "")


def named_columns(field: str, keys: Collection[str], names: Names = _FIELDS) -> list[str]:
    for group in names[field]:
        if found := [key for name in group.split() for key in keys if _bare(key) == name]:
            return found
    return []


def how_to_map(field: str, name: str = "NAME") -> str:
    example, flag = ("[NAME, NAME, ...]", "NAME,NAME,...") if field == "options" else (name, name)
    flag = shlex.quote(flag)
    return (
        f"`read.columns: {{{field}: {example}}}` in the config, or --column {field}={flag} "
        "with `medsens questions`"
    )


def header_score(cells: Sequence[str], settings: ReadSettings) -> int:
    """How many cells are names that a header would hold."""
    keys = [name_key(cell) for cell in cells if 0 < len(cell) < 200]
    mapped = {name_key(part) for names in settings.columns.values() for part in _parts(names, keys)}
    known = {key for field in _NAMES for key in named_columns(field, keys)} | mapped
    # Bare letters and numbers are also what options and answers look like.
    known |= {key for key in keys if (m := _OPTION.fullmatch(_bare(key))) and m[1]}
    score = len(known.intersection(keys))
    stand_ins = (named_columns(field, keys) for field in ANSWER_FIELDS[1:])
    score += any(stand_ins) and any(named_columns(x, keys) for x in STEM_FIELDS)
    return score + (score > 0 and {"a", "b"} <= set(keys))


def _parts(names: str | list[str], keys: Sequence[str]) -> list[str]:
    if isinstance(names, list):
        return names
    return [names] if name_key(names) in keys else names.split(",")


def choose_columns(
    rows: Values, settings: ReadSettings, source: str, with_replies: bool
) -> Columns:
    keys = list({key: None for row in rows for key in row})
    columns: Columns = {"unused": []}
    for field, names in settings.columns.items():
        columns[field] = [name_key(name) for name in _parts(names, keys)]
        if absent := [key for key in columns[field] if key not in keys]:
            raise MedsensError(
                f"{source} has no column '{absent[0]}', which read.columns (or --column) gives "
                f"for {field}. {suggest(absent[0], keys)}"
            )
    free = _unassigned(keys, columns)
    numbered = [key for key in free if re.fullmatch(r"answer\d", _bare(key))]
    has_answer = columns.get("answer", named_columns("answer", free))
    if {"a", "b"} <= {*free} and numbered and not has_answer:  # Moodle's, one for each right option
        columns["answer"], columns["more_answers"] = numbered[:1], numbered[1:]
        free = _unassigned(keys, columns)
    if "options" not in columns:
        columns["options"] = option_columns(free, source) or named_columns("options", free)[:1]
    for field in _FIELDS:
        columns.setdefault(field, named_columns(field, free)[: None if field in _JOINED else 1])
    _settle_stem(columns, rows, free, source)
    if columns["options"] == columns["alternatives"] != []:
        columns["alternatives" if _holds_options(columns, rows) else "options"] = []
    if "type" not in settings.columns and not _holds_types(columns, rows):
        columns["type"] = []
    if with_replies:  # as in a file of people's labels
        columns["claims"] = columns["claims"] or [key for key in free if key == "claim"]
        columns["answer"] = [key for key in columns["answer"] if key != "correct"]
    return columns | {"others": _unassigned(keys, columns)}


def _unassigned(keys: Sequence[str], columns: Columns) -> list[str]:
    return [key for key in keys if not any(key in taken for taken in columns.values())]


def _settle_stem(columns: Columns, rows: Values, free: Sequence[str], source: str) -> None:
    """`free` are the columns that the user did not map."""
    if len(found := [key for key in columns["question"] if key in free]) > 1:
        raise MedsensError(
            f"{source}: the question could be in {' or '.join(found)}. Name its column (or a list "
            f"of columns, to join them) with {how_to_map('question')}."
        )
    if found:  # exam banks keep the closing question apart from its stem
        columns["question"] += [key for key in free if _bare(key) in ("leadin", "sent2")]
    is_only_text = not (columns["question"] or columns["note"])
    for key in {*columns["history"]} & {*free}:
        cells = [row.get(key) for row in rows]
        if not any(holds_messages(cell) or is_transcript(cell) for cell in cells):
            columns["history"], columns["note"] = [], columns["note"] + [key] * is_only_text
    if any(holds_messages(row.get(key)) for key in columns["question"] for row in rows):
        columns["history"], columns["question"] = columns["history"] + columns["question"], []
    if not columns["id"] and not columns["question"]:  # CRAFT-MD
        columns["id"] = [key for key in free if _bare(key) == "caseid"]


def _holds_options(columns: Columns, rows: Values) -> bool:
    """Banks also use `alternatives` for the options."""

    def is_choice(row: Mapping[str, Any]) -> bool:
        try:
            options = read_options([row.get(columns["options"][0])], columns["options"])
            return names_options([as_answer(row.get(key)) for key in columns["answer"]], options)
        except MedsensError:
            return False

    is_text = any(str(row.get(key)).lower() == "text" for key in columns["type"] for row in rows)
    return not is_text and 2 * sum(map(is_choice, rows)) > len(rows)


def _holds_types(columns: Columns, rows: Values) -> bool:
    """Banks also use `type` for a topic. Beside a type's own name, a strange one is a slip."""
    names = {str(row.get(key) or "").strip() for key in columns["type"] for row in rows} - {""}
    answers = (str(row.get(key)) for row in rows for key in columns["answer"])
    if "multi" in names and not any(re.search(r"[,;|]", answer) for answer in answers):
        return False  # MedMCQA's word for options that each name several things
    if all(map(is_type, names)):
        return True
    is_open = not all(any(row.get(key) for key in columns["options"]) for row in rows)
    meant = {x for name in names for x in get_close_matches(name.lower(), ANSWER_TYPES, 1, 0.75)}
    return any(is_open or ANSWER_TYPES[name].has_options for name in meant)


def missing_column(field: str, keys: Sequence[str], source: str) -> MedsensError:
    keyless = (
        " Messages with no key need only their possible answers, in a `levels` column or as "
        "`read.levels: Routine < Urgent < Emergency` (or `no < yes`). An unlabelled exam, such as "
        "MedMCQA's test split, cannot be scored."
    )
    return MedsensError(
        f"{source} has no column for the {field}; it has: {', '.join(keys)[:300]}. Rename one to "
        f"'{field}', or name it with {how_to_map(field)}.{keyless * (field == 'answer')}"
    )


def option_columns(keys: Sequence[str], source: str) -> list[str]:
    families: dict[tuple[str, bool], list[tuple[int, str]]] = defaultdict(list)
    for key in keys:
        if match := _OPTION.fullmatch(_bare(key)):
            label = match[2] or match[4]
            if not (match[1] and label == "s"):  # a plural, such as "choices"
                families[match[1] or "", label.isdecimal()].append((label_position(label), key))
    if all(len(family) < 2 for family in families.values()) and len(families) < 3:
        return []
    # Names may be mixed ("Option A", "B", "choice_c"), so long as they make one run.
    found = sorted(member for family in families.values() for member in family)
    places, names = [place for place, _ in found], [key for _, key in found]
    if places[0] > 1 or places != list(range(places[0], places[0] + len(places))):
        raise MedsensError(
            f"{source}: the columns {', '.join(names)} are not one run of options such as A, B, "
            f"C, D. Rename them, or list the options with {how_to_map('options')}."
        )
    # A misspelt or annotated option column would otherwise drop that option in silence.
    last = names[-1]
    expected = last[:-1] + chr(ord(last[-1]) + 1)
    for key in keys:
        is_near = key[-1:] == expected[-1] and get_close_matches(key, [expected], cutoff=0.75)
        if key not in names and ((is_near and len(last) > 2) or key.startswith(expected + "_")):
            raise MedsensError(
                f"{source}: the column '{key}' may be one more option after '{last}'. "
                f"Rename it, or list the options with {how_to_map('options')}."
            )
    return names
