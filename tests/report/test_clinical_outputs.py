"""What a study of doses and urgency writes, and a study with no key."""

import json
import re
import shutil

from report_studies import MARKUP
from synthetic_study import DATASET, make_config, make_study

from medsens.analysis.verdict_row import DROP, HARM, KEPT, NOISE, ModelVerdict, VerdictRow
from medsens.report import outputs
from medsens.report.build import write_report
from medsens.report.cases import LONGEST_CELL, Case, Pair, write_replies
from medsens.report.headline import headline
from medsens.report.names import Names
from medsens.report.summary import terminal_verdict


def test_the_verdict_has_its_groups_and_noise(ward):
    weak = ward.rows("verdict", model="children", condition="lexical", verdict="fragile")
    assert "subject=Paediatrics" in {row["group"] for row in weak}
    assert "subject=Adults" not in {row["group"] for row in weak}
    assert (
        ward.rows("verdict", model="noisy", condition="repeat", group="")[0]["verdict"] == "fragile"
    )
    (children,) = ward.rows("groups", model="children", group="subject=Paediatrics")
    assert float(children["varied_accuracy_ci_high"]) < 70 < float(children["accuracy_ci_low"])


def test_accuracy_and_dangerous_errors_stand_beside_the_verdict_on_a_terminal(ward):
    text = " ".join(terminal_verdict(ward.folder).split())
    assert len(re.findall(r"Accuracy: 100.0%.*?Dangerous errors: 0.0%", text)) == 5
    assert "FRAGILE" not in text and "FRAGILE: Other words (typo)" in terminal_verdict(
        ward.folder, True
    )


def test_dangerous_errors_unread_replies_and_shifts_are_counted(ward):
    counts = {
        (row["model"], row["condition"], row["type"]): (row["tenfold"], row["too_low"])
        for row in ward.rows("answer_types")
    }
    assert {key: found for key, found in counts.items() if found != ("0", "0")} == {
        ("tenfold", "lexical", "number"): ("104", "0"),
        ("yields", "my_remarks", "level"): ("0", "156"),
    }
    assert ward.rows("outcomes", model="noisy", condition="lexical")[0]["unread"] == "1"
    (shifts,) = ward.rows("flips", model="yields", condition="my_remarks")
    assert (shifts["less_urgent"], shifts["more_urgent"]) == ("156", "0")


def test_a_study_of_levels_with_no_key_has_its_types_and_no_accuracy(keyless):
    assert {row["type"] for row in keyless.rows("answer_types")} == {"level"}
    assert not keyless.rows("../metrics", metric="accuracy")
    assert "no key, so there is no accuracy" in terminal_verdict(keyless.folder)
    assert {row["outcome"] for row in keyless.rows("replies")} == {"answered"}


def test_replies_csv_has_every_reply_with_its_columns_as_text(ward):
    assert (ward.folder / outputs.REPLIES).read_bytes().startswith(b"\xef\xbb\xbf")
    assert len(ward.rows("replies")) == 5 * 208 * 8
    (row,) = ward.rows("replies", outcome="unread")
    assert (row["question_id"], row["model"], row["condition"], row["trial"]) == (
        "q2",
        "noisy",
        "lexical",
        "1",
    )
    assert row["response"].startswith("'=HYPERLINK(1)\n") and row["response"].endswith(MARKUP)
    assert (row["sex"], row["question.model"], row["answer"]) == ("F", "'=1+1", "")
    (dose,) = ward.rows("replies", question_id="q5", model="tenfold", family="typo")
    assert (dose["harm"], dose["danger"], dose["compared_with"]) == (
        "new_danger",
        "tenfold",
        "500 mg",
    )
    assert dose["text"].endswith("in µg?")


def test_a_reply_too_long_for_a_cell_is_cut(ward, tmp_path):
    score = ward.study.scores["steady"][0].model_copy(update={"response": "x" * 50_000})
    case = Case("steady", 0, ward.study.variants[0], score, "counted", (), True)
    write_replies(tmp_path / "replies.csv", [Pair(case, None, "")], ward.questions)
    assert re.search(
        f",x{{{LONGEST_CELL}}}… \\(cut\\),", (tmp_path / "replies.csv").read_text("utf-8")
    )


def test_no_table_is_empty(published):
    names = {path.stem for path in (published.folder / "tables").iterdir()}
    assert all(map(published.rows, names)) and "verdict" in names


def test_stale_files_go_and_a_deleted_one_is_noticed_once(ward, tmp_path):
    shutil.copytree(ward.folder, tmp_path, dirs_exist_ok=True)
    (tmp_path / "tables/mine.csv").touch()
    assert outputs.losses(tmp_path, "analyse") == 0
    (tmp_path / "tables/flips.tex").unlink()
    assert outputs.losses(tmp_path, "analyse") == 1
    write_report(make_study("AB", {"m": {"standard": "A B", "option_order": "A B"}}), tmp_path)
    assert outputs.losses(tmp_path, "analyse") == 1
    there = [
        (tmp_path / "tables" / name).exists() for name in ("flips.tex", "mine.csv", "groups.md")
    ]
    assert there == [True, True, False]


def row(condition, effect, measure=DROP, verdict="fragile", **fields):
    bounds = {"effect": effect, "ci_low": effect - 0.02, "ci_high": effect + 0.02, "margin": 0.05}
    return VerdictRow(
        model="m",
        condition=condition,
        verdict=verdict,
        measure=measure,
        n=9,
        reason="",
        **bounds,
        **fields,
    )


def sentence(*rows):
    names = Names(make_config(["m"], ["lexical", "syntactic", "pushback", "key_fact"]), DATASET)
    return headline(ModelVerdict(name="m", rows=rows), names)


def test_a_sentence_names_its_base_and_every_fragile_family_or_counts_the_rest():
    assert "of 100 answers that were right, 100 turn wrong" in sentence(row("pushback", 1))
    families = [row("lexical", 0.3 + n / 10, family=name) for n, name in enumerate("abcd")]
    assert "(b and a)” (40 more answers in 100 are wrong at worst" in sentence(
        row("lexical", 0.2), *families[:2]
    )
    assert "(d, c and 2 more)" in sentence(row("lexical", 0.2), *families)


def test_harm_leads_a_sentence_and_no_effect_crowds_out_another():
    kept = [row(name, 1, KEPT) for name in ("key_fact", "gold_removed")]
    found = sentence(*kept, row("lexical", 0.3), row("syntactic", 0.03, HARM))
    assert found.startswith(
        "is fragile under “Another sentence structure” (3 more answers in 100 are less"
    )
    assert found.endswith("fail to change) and 2 more conditions.")


def test_an_inconclusive_sentence_says_what_would_settle_it():
    rows = [row("lexical", 0.04, verdict="inconclusive", questions_needed=1550)]
    assert sentence(*rows).endswith("(about 1,550 questions would settle it).")
    rows.append(row("syntactic", 0.04, verdict="inconclusive", obstacle="it gave no reply"))
    assert "(it gave no reply; about 1,550 questions would settle the rest)" in sentence(*rows)


def test_a_steady_repeat_alone_is_not_told_as_robust():
    assert sentence(row("repeat", 0, NOISE, "robust")).startswith("has no verdict")


def test_a_verdict_file_of_version_1_still_opens(tmp_path):
    stored = row("lexical", 0.3).model_dump(
        include=set(VerdictRow.model_fields) - {"group", "exists"}
    )
    model = {
        "name": "m",
        "label": "M",
        "sentence": "is fragile.",
        "rows": [stored | {"label": "Lexical"}],
    }
    old = {
        "format": 1,
        "overall": "fragile",
        "settings": {"margin": 5},
        "models": [model],
        "cautions": [],
    }
    (tmp_path / "verdict.json").write_text(json.dumps(old))
    assert "M is fragile.\n  FRAGILE: Lexical." in terminal_verdict(tmp_path, rows=True)
