"""An ordinary file reads like a clean one. The questions here are model-written."""

import csv
import io
import json

import openpyxl
import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st

from medsens.config.questions import ReadSettings
from medsens.questions import read_questions, read_rows

HEADER = ["question", "A", "B", "C", "D", "answer"]
ROWS = [
    ["Which dose, in µg, suits Ménière’s disease?", "None", "NA", "1/2", "007", "B"],
    ['A "bamboo spine" is seen in:', "Gout", "Rickets; late", "Scurvy", "Spondylitis", "D"],
    ["Stool culture is pending.\nWhich germ?", "A. niger", "B. cereus", "C. tetani", "Mumps", "A"],
    ["Normal temperature in °C is:", "35.50", "-1", "37", "1e3", "C"],
]
EXPECTED = [(row[0], dict(zip("ABCD", row[1:5], strict=True)), row[5]) for row in ROWS]
OBJECTS = [{"question": q, "options": options, "answer": a} for q, options, a in EXPECTED]


def delimited(table, **dialect):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n", **dialect}).writerows(table)
    return out.getvalue()


def json_lines(objects):
    return "".join(json.dumps(item, ensure_ascii=False) + "\n" for item in objects)


def save(path, table, kind):
    if kind == "xlsx":
        book = openpyxl.Workbook()
        for row in table:
            book.active.append(row)
        book.save(path)
    else:
        path.write_text(delimited(table, delimiter=kind), encoding="utf-8")
    return path


def read(path, **settings):
    questions = read_questions(path, ReadSettings(**settings))
    return [(q.question, q.options, q.answer) for q in questions]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "questions.dat"  # the extension never decides the format


def with_answers(form):
    return [HEADER, *([*row[:5], form("ABCD".index(row[5]), row)] for row in ROWS)]


def with_prefixes(form):
    def prefixed(row):
        return [form.format(letter) + text for letter, text in zip("ABCD", row[1:5], strict=True)]

    return [HEADER, *([row[0], *prefixed(row), row[5]] for row in ROWS)]


def with_one_cell(form):
    rows = ([q, form(options), answer] for q, options, answer in EXPECTED)
    return [["question", "options", "answer"], *rows]


TABLES = {
    "clean": [HEADER, *ROWS],
    "padded header": [[f" {name.upper()} " for name in HEADER], *ROWS],
    "other names": [["Question Text", *(f"Option {x}" for x in "ABCD"), "Correct Answer"], *ROWS],
    "hints": [["Stem", "opa", "opb", "opc", "opd", "Answer (A-D)"], *ROWS],
    "columns reversed": [row[::-1] for row in (HEADER, *ROWS)],
    "empty rows": [[], HEADER, [""] * 6, *ROWS[:2], [], [" "], *ROWS[2:], [""] * 6],
    "title": [["Week 3 quiz"], ["Set by", "the cardiology unit"], [], HEADER, *ROWS],
    "margin": [["", *row, ""] for row in (HEADER, *ROWS)],
    "row numbers": [["", *HEADER], *([str(at), *row] for at, row in enumerate(ROWS))],
    "header repeated": [HEADER, *ROWS[:2], HEADER, *ROWS[2:]],
    "markdown rule": [HEADER, ["---"] * 6, *ROWS],
    "no header": ROWS,
    "title and no header": [["Week 3 quiz"], *ROWS],
    "padded cells": [HEADER, *([f" {cell} " for cell in row] for row in ROWS)],
    "no-break spaces": [HEADER, *([cell.replace(" ", "\xa0") for cell in row] for row in ROWS)],
    "unused option": [[*HEADER[:5], "E", "answer"], *([*row[:5], "", row[5]] for row in ROWS)],
    "prefix A.": with_prefixes("{}. "),
    "prefix (A)": with_prefixes("({}) "),
    "answer b": with_answers(lambda at, row: row[5].lower()),
    "answer Option B": with_answers(lambda at, row: f"Option {row[5]}"),
    "answer from 0": with_answers(lambda at, row: str(at)),
    "answer 2.0": with_answers(lambda at, row: f"{at + 1}.0"),
    "answer text": with_answers(lambda at, row: row[at + 1].lower()),
    "answer letter and text": with_answers(lambda at, row: f"{row[5]}) {row[at + 1]}"),
    "options as JSON": with_one_cell(json.dumps),
    "options as a Python list": with_one_cell(lambda options: repr(list(options.values()))),
    "options labelled": with_one_cell(lambda o: "; ".join(f"{k}) {v}" for k, v in o.items())),
    "options on lines": with_one_cell(lambda options: "\n".join(options.values())),
}


@pytest.mark.parametrize("kind", [",", ";", "\t", "xlsx"])
@pytest.mark.parametrize("name", TABLES)
def test_tables(path, name, kind):
    assert read(save(path, TABLES[name], kind)) == EXPECTED


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
@pytest.mark.parametrize(
    "text", [delimited([HEADER, *ROWS]), json_lines(OBJECTS)], ids=["csv", "jsonl"]
)
def test_encodings_and_line_ends(path, text, encoding, newline):
    path.write_bytes(text.replace("\n", newline).encode(encoding))
    assert read(path) == EXPECTED


def with_options(form):
    return json_lines({**item, "options": form(item["options"])} for item in OBJECTS)


FRAME = pandas.DataFrame(ROWS, columns=HEADER)
TEXTS = {
    "array": json.dumps(OBJECTS, indent=2),
    "wrapped": json.dumps({"version": 2, "data": OBJECTS}),
    "keyed by id": json.dumps({f"k{at}": item for at, item in enumerate(OBJECTS)}),
    "blank lines": "\n" + json_lines(OBJECTS).replace("\n", "\n\n"),
    "keys in capitals": json_lines({k.upper(): v for k, v in item.items()} for item in OBJECTS),
    "list": with_options(lambda options: list(options.values())),
    "mapping out of order": with_options(lambda options: dict(reversed(options.items()))),
    "pairs": with_options(lambda options: [{"key": k, "value": v} for k, v in options.items()]),
    "parallel lists": with_options(lambda o: {"label": list(o), "text": list(o.values())}),
    "bare numbers": json_lines(OBJECTS).replace('"35.50"', "35.50").replace('"1e3"', "1e3"),
    "fenced JSON": f"```json\n{json_lines(OBJECTS)}```\n",
    "fenced CSV": f"\n```csv\n{delimited([HEADER, *ROWS])}```",
    "Excel's hint": "sep=;\n" + delimited([HEADER, *ROWS], delimiter=";"),
    "all quoted": delimited([HEADER, *ROWS], quoting=csv.QUOTE_ALL),
    **{f"pandas {way}": FRAME.to_json(orient=way) for way in ("columns", "split", "index")},
}


@pytest.mark.parametrize("name", TEXTS)
def test_texts(path, name):
    path.write_text(TEXTS[name], encoding="utf-8")
    assert read(path) == EXPECTED


@pytest.mark.parametrize("frame", [FRAME, pandas.DataFrame(OBJECTS)], ids=["columns", "mapping"])
def test_parquet(path, frame):
    frame.to_parquet(path)
    assert read(path) == EXPECTED


def test_columns_can_be_mapped(path):
    save(path, [["Frage", "W", "X", "Y", "Z", "Lösung"], *ROWS], ";")
    columns = {"question": "frage", "options": list("WXYZ"), "answer": "Lösung"}
    assert read(path, columns=columns) == EXPECTED


def test_other_fields_are_kept(path):
    more = {"id": 7, "exp": "Why.", "subject_name": "ENT", "passage": "Before.", "year": 2020}
    path.write_text(json_lines([OBJECTS[0] | more]), encoding="utf-8")
    (q,) = read_questions(path)
    assert (q.id, q.explanation, q.subject, q.context) == ("7", "Why.", "ENT", "Before.")
    assert q.extra == OBJECTS[0] | more
    assert read_questions(path, every_column=False)[0].extra == {"year": 2020}
    assert read_rows(path) == [OBJECTS[0] | more]


def test_a_first_question_of_one_word_needs_no_header(path):
    path.write_text("Antidote:,w,x,y,z,B\n")
    assert read(path) == [("Antidote:", dict(zip("ABCD", "wxyz", strict=True)), "B")]


def test_given_ids_survive_a_change_of_order_format_and_length(path):
    ids = [q.id for q in read_questions(save(path, [HEADER, *ROWS], "xlsx"))]
    path.write_text(json_lines(OBJECTS[:0:-1]), encoding="utf-8")
    assert [q.id for q in read_questions(path)] == ids[:0:-1]
    assert len(set(ids)) == len(ROWS)


def test_repeated_questions_get_their_own_ids(path):
    first, second = read_questions(save(path, [ROWS[0], ROWS[0]], ","))
    assert second.id == f"{first.id}-2"


@pytest.mark.parametrize(
    ("answers", "base", "letters"),
    [("0 2", None, "AC"), ("4 2", None, "DB"), ("1 2", 0, "BC"), ("1 2", 1, "AB")],
)
def test_the_whole_file_or_the_setting_gives_the_base(path, answers, base, letters):
    save(path, [HEADER, *(["Which one?", *"wxyz", answer] for answer in answers.split())], ",")
    assert "".join(answer for *_, answer in read(path, answer_base=base)) == letters


PHRASE = st.lists(
    st.sampled_from([*",;|\t\n\"'\\{}[]#=", " ", "é", "µ", "10", "None", "fever"]), max_size=5
).map(lambda parts: f"mild {''.join(parts)} pain")
DRAFTS = st.lists(
    st.tuples(PHRASE, st.lists(PHRASE, min_size=2, max_size=10), st.integers(0, 9)),
    min_size=1,
    max_size=4,
)


@given(DRAFTS, st.sampled_from([",", ";", "\t", "xlsx", "jsonl"]))
def test_any_text_and_2_to_10_options_read_back(tmp_path_factory, drafts, kind):
    path, letters = tmp_path_factory.getbasetemp() / "drawn", "ABCDEFGHIJ"
    expected = [
        (stem, dict(zip(letters, texts, strict=False)), letters[at % len(texts)])
        for stem, texts, at in drafts
    ]
    if kind == "jsonl":
        objects = ({"question": q, "options": o, "answer": a} for q, o, a in expected)
        path.write_text(json_lines(objects), encoding="utf-8")
    else:
        rows = ([q, *(o.get(letter, "") for letter in letters), a] for q, o, a in expected)
        save(path, [["question", *letters, "answer"], *rows], kind)
    assert read(path) == expected
