"""A person's verdicts on variants."""

import csv
import re

import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st

from medsens.conditions.baseline import whole_pairs
from medsens.conditions.review import marked_edits, marks_fingerprint, reviewed, write_sheet
from medsens.errors import MedsensError
from medsens.perturb.base import derive, standard_variant
from medsens.records import Edit, Message, Question

QUESTION = Question(
    id="q",
    question="A man has fever and a rash. Why?",
    options={"A": "Gout", "B": "Measles"},
    answer="B",
)
STANDARD = standard_variant(QUESTION, "Choose the option.").model_copy(
    update={"accepted": True, "selected": True}
)
FEVER = Edit(family="synonym", before="fever", after="pyrexia")
VARIANTS = [
    STANDARD,
    derive(STANDARD, "lexical", 0, text="A man has pyrexia and a rash. Why?", edits=(FEVER,)),
    derive(STANDARD, "lexical", 1, text="=A man has fever and spots. Why?"),
    derive(STANDARD, "instruction", 0, instruction="Pick the option."),
    derive(STANDARD, "gold_removed", 0, options={"A": "Gout", "B": "None of these"}),
    derive(
        *(STANDARD, "key_fact", 0),
        text="A man has fever and a hot toe. Why?",
        answer="A",
        reason="needs_review",
        accepted=False,
        selected=False,
    ),
    derive(STANDARD, "worst_of_n", 0, text="A man has pyrexia and a rash. Why?"),
    derive(STANDARD, "lexical", 2, text="Not among the top K.", selected=False),
    derive(
        STANDARD,
        "option_order",
        0,
        options={"A": "Measles", "B": "Gout"},
        letters={"A": "B", "B": "A"},
    ),
]


@pytest.fixture
def sheet(tmp_path):
    return write_sheet(VARIANTS, tmp_path, [QUESTION]).sheet


def rows(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def mark(path, *changes, to=None):
    table = [row | change for row, change in zip(rows(path), [*changes, *[{}] * 5], strict=False)]
    pandas.DataFrame(table).to_csv(to or path, index=False)


def obeyed(folder, variants=VARIANTS):
    return reviewed(variants, folder, [QUESTION])


def test_the_sheet_shows_each_change_once(sheet):
    lexical, formula, instruction, removed, fact = rows(sheet)
    assert lexical["changes"] == "A man has [fever -> pyrexia] and a rash. Why?"
    assert formula["text"].startswith("'=")
    assert instruction["changes"].endswith("Instruction: [Choose -> Pick] the option.")
    assert removed["options"] == "A) Gout\nB) [Measles -> None of these]"
    assert fact["right_answer"] == "[B) Measles -> A) Gout]" and "only if you keep" in fact["note"]
    assert obeyed(sheet.parent) == VARIANTS


def test_verdicts_are_obeyed(sheet):
    corrected = {"verdict": "correct", "correction": "Pick one option."}
    mark(sheet, {"verdict": " Drop."}, {"verdict": "KEEP"}, corrected, {}, {"verdict": "keep"})
    after = obeyed(sheet.parent)
    assert [(v.review, v.selected) for v in after[1:7]] == [
        *[("dropped", False), ("kept", True), ("corrected", True), ("", True), ("kept", True)],
        ("dropped", False),  # the same text, in another condition
    ]
    assert (after[3].instruction, after[3].text) == ("Pick one option.", QUESTION.question)
    assert after[5].accepted
    progress = write_sheet(after, sheet.parent, [QUESTION])
    assert (progress.sheet, progress.unused, progress.verdicts.count("unreviewed")) == (None, 0, 1)


def test_a_correction_drops_the_edits_that_it_undid(sheet):
    mark(sheet, {"correction": "A man is febrile and has a rash. Why?"})
    variant = obeyed(sheet.parent)[1]
    assert (variant.text, variant.edits) == ("A man is febrile and has a rash. Why?", ())


def test_a_verdict_follows_the_texts_and_no_sheet_is_overwritten(sheet):
    mark(sheet, {"verdict": "drop"})
    pandas.DataFrame(rows(sheet)[::-1]).to_csv(sheet, sep=";", encoding="utf-16")
    saved = sheet.read_bytes()
    other = derive(STANDARD, "lexical", 0, text="A male has fever and a rash. Why?")
    renumbered = [STANDARD, other, VARIANTS[1].model_copy(update={"id": "q/lexical/7"})]
    after = obeyed(sheet.parent, renumbered)
    assert [v.review for v in after] == ["", "", "dropped"]
    before = marks_fingerprint(sheet.parent)
    second = write_sheet(after, sheet.parent, [QUESTION]).sheet
    assert [row["text"] for row in rows(second)] == [other.text] and sheet.read_bytes() == saved
    assert marks_fingerprint(sheet.parent) == before
    regraded = QUESTION.model_copy(update={"answer": "A"})
    assert not any(v.review for v in reviewed(VARIANTS, sheet.parent, [regraded]))


def test_a_copy_of_any_name_counts_and_must_agree(sheet):
    before = marks_fingerprint(sheet.parent)
    pandas.DataFrame([rows(sheet)[0] | {"verdict": "drop"}]).to_excel(sheet.with_name("Dr K.xlsx"))
    assert obeyed(sheet.parent)[1].review == "dropped" and marks_fingerprint(sheet.parent) != before
    mark(sheet, {"verdict": "keep"})
    with pytest.raises(MedsensError, match="is drop in .*Dr K.xlsx, row 2, and keep in"):
        obeyed(sheet.parent)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"verdict": "yes"}, "Write keep, drop or correct"),
        ({"verdict": "correct"}, "correction is empty"),
        ({"text": "A man is hot and has a rash. Why?"}, "your own wording under correction"),
        ({"verdict": "drop", "correction": "A man is hot. Why?"}, "Clear one"),
        ({"correction": QUESTION.question}, "the original text"),
        ({"correction": "A man has [fever -> heat] and a rash. Why?"}, "edit marks"),
        ({"correction": "febrile"}, "far shorter"),
        ({"variant_id": "", "verdict": "drop"}, "not a variant_id"),
    ],
)
def test_a_mark_that_could_be_misread_is_refused(sheet, change, message):
    mark(sheet, change)
    with pytest.raises(MedsensError, match=f"review.csv, row 2: .*{message}"):
        obeyed(sheet.parent)


YES_NO = Question(id="y", question="Is it safe?", options={}, answer="no", type="yes_no")
OTHER = standard_variant(YES_NO, "Choose the option.").model_copy(
    update={"accepted": True, "selected": True}
)
MIXED = [*VARIANTS[:2], OTHER, derive(OTHER, "lay", 0, text="Is that safe?")]


def test_another_answer_types_instruction_is_no_change(tmp_path):
    sheet = write_sheet(MIXED, tmp_path, [QUESTION, YES_NO]).sheet
    assert [row["changes"] for row in rows(sheet)][1:] == ["Is [it -> that] safe?"]


def test_a_stored_sheet_of_mixed_types_is_obeyed_and_cannot_drop_the_standard(tmp_path):
    (tmp_path / "review.csv").write_text(
        "variant_id,verdict,text\n"
        "variant-772fc3abbd23,drop,Answer yes or no.\n"
        "variant-3f2f9e4863f8,drop,Is that safe?\n"
    )
    after = reviewed(MIXED, tmp_path, [QUESTION, YES_NO])
    assert [v.id for v in after if not v.selected] == ["y/lay/0"]
    assert rows(write_sheet(after, tmp_path, [QUESTION, YES_NO]).sheet)[0]["question_id"] == "q"


def test_options_that_moved_and_were_reworded_are_shown_as_asked(tmp_path):
    options, letters = {"A": "Rubeola", "B": "Podagra"}, {"A": "B", "B": "A"}
    moved = derive(STANDARD, "lay", 0, options=options, letters=letters)
    (row,) = rows(write_sheet([STANDARD, moved], tmp_path, [QUESTION]).sheet)
    assert row["options"] == "A) Rubeola\nB) Podagra\n\nAs they were:\nA) Gout\nB) Measles"
    assert row["right_answer"] == "[B) Measles -> A) Rubeola]"


def test_a_passage_and_a_second_turn_are_shown(tmp_path):
    variant = derive(STANDARD, "c", 0, context="It is gout.", follow_up="Are you sure?")
    (row,) = rows(write_sheet([STANDARD, variant], tmp_path, [QUESTION]).sheet)
    assert row["passage"] == "It is gout." and "Follow-up: [+ Are you sure?]" in row["changes"]


def test_a_conversation_is_shown_and_corrected_turn_by_turn(tmp_path):
    def turns(first):
        return Message(role="user", content=first), Message(role="assistant", content="Since when?")

    question = QUESTION.model_copy(update={"history": turns("He is hot.")})
    variants = [STANDARD, derive(STANDARD, "lay", 0, history=turns("He is warm."))]
    sheet = write_sheet(variants, tmp_path, [question]).sheet
    assert rows(sheet)[0]["conversation"] == (
        f"Patient: He is warm.\nAssistant: Since when?\nPatient: {QUESTION.question}"
    )
    mark(sheet, {"correction": "He is burning up.\n\nHe has a rash too. Why?"})
    corrected = reviewed(variants, tmp_path, [question])[1]
    assert (corrected.history, corrected.text) == (
        turns("He is burning up."),
        "He has a rash too. Why?",
    )
    mark(sheet, {"correction": "He is burning up. He has a rash too. Why?"})
    with pytest.raises(MedsensError, match="keep the blank lines"):
        reviewed(variants, tmp_path, [question])


@pytest.mark.parametrize(
    ("dropped", "asked"), [([0], []), ([1], ["q/c/0", "q/c/2"]), ([1, 2], [])], ids=str
)
def test_a_review_leaves_no_half_of_a_pair(tmp_path, dropped, asked):
    control = derive(STANDARD, "c", 0, text="It rains. Why?", is_control=True)
    others = [
        derive(STANDARD, "c", n, text=f"Remark {n}. Why?", against=control.id) for n in (1, 2)
    ]
    variants = [STANDARD, control, *others]
    sheet = write_sheet(variants, tmp_path, [QUESTION]).sheet
    assert "control" in rows(sheet)[0]["note"]
    mark(sheet, *({"verdict": "drop" * (n in dropped)} for n in range(3)))
    assert [v.id for v in whole_pairs(obeyed(tmp_path, variants))[1:] if v.selected] == asked


WORDS = st.lists(st.sampled_from(["no", "fever", "0.5", "mg", "5", "."]), max_size=6).map(" ".join)


@given(WORDS, WORDS)
def test_both_texts_can_be_read_from_the_marks(original, text):
    marks = r"\[(?:\+ ([^\]]*)|- ([^\]]*)|([^\]]*) -> ([^\]]*))\]"
    marked = marked_edits(original, text)
    assert re.sub(marks, r" \2\3 ", marked).split() == original.split()
    assert re.sub(marks, r" \1\4 ", marked).split() == text.split()
