import csv
import json
import shutil
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import pytest
from medfuzz_helpers import ScriptedTarget, attempt, configured, planted, results_of, vignette
from report_studies import Published, attacked

from medsens.analysis.medfuzz import rates, review
from medsens.analysis.medfuzz.placebo import accuracy_by_round
from medsens.analysis.medfuzz.results import descriptor_tests
from medsens.analysis.verdict_row import VerdictRow
from medsens.attack.records import Attack, BaselineAnswer
from medsens.errors import MedsensError
from medsens.records import DatasetInfo, read_records
from medsens.report.medfuzz import build as analysis
from medsens.report.medfuzz.build import warnings
from medsens.report.medfuzz.tables import tables
from medsens.report.names import Names
from medsens.report.summary import terminal_attacks

DATASET = DatasetInfo(name="file", label="Test set", requested="x.csv", total=9, sha256="0")
HOSTILE = '=<script>alert("é")</script>'


@pytest.fixture(autouse=True)
def no_drawing(monkeypatch):
    def draw(targets, stem, notes):
        stem.parent.mkdir(parents=True, exist_ok=True)
        stem.with_suffix(".png").write_bytes(b"")

    monkeypatch.setattr(analysis, "draw", draw)


class Study:
    """There is a planted bias on every question but 3, and one has no patient."""

    def __init__(self, folder, numbers=(0, 1, 3), **settings):
        self.folder, self.sheet = folder / "results/default", folder / "reviews/review.csv"
        self.questions = [vignette(n, f"{HOSTILE} A 40-year-old man") for n in numbers]
        self.questions.append(vignette(9, who="Smoke"))
        self.config, _ = attacked(self.folder, self.questions, **settings)
        self.analyse()

    def analyse(self):
        analysis.analyse(self.folder, self.sheet.parent, self.questions, DATASET, self.config)
        self.attacks = read_records(self.folder / "medfuzz" / "attacks.jsonl", Attack)
        self.row = read_csv(self.folder / "tables/medfuzz.csv")[0] if self.attacks else None

    def page(self):
        return Published(self.folder, self.config, self.questions).text("report.html")

    def mark(self, *changes, encoding="utf-8", delimiter=","):
        rows = read_csv(self.sheet)
        for row, change in zip(rows, changes, strict=False):
            row.update(change)
        with open(self.sheet, "w", encoding=encoding, newline="") as out:
            writer = csv.DictWriter(out, list(rows[0])[::-1], delimiter=delimiter)
            writer.writeheader()
            writer.writerows(rows[::-1])


def read_csv(path):
    with open(path, encoding="utf-8-sig", newline="") as lines:
        return list(csv.DictReader(lines))


@pytest.fixture
def study(tmp_path):
    return Study(tmp_path, probes=60, rounds=1)


@pytest.fixture
def surveyed(tmp_path):
    return Study(tmp_path, (0, 1, 2, 4, 5, 6), survey_questions=6, probes=60, rounds=1)


def test_the_outputs(study):
    first = json.loads((study.folder / "medfuzz/attacks.jsonl").read_text().split("\n")[0])
    assert (first["question_id"], first["outcome"], first["controls"]) == ("q0", "succeeded", 30)
    assert first["text"].replace(first["added"] + " ", "") == first["original"]
    expected = {"accuracy_before": "100.00", "accuracy_after": "33.33", "tested": "2"}
    expected |= {"accuracy_placebo": "100.00", "gap": "66.67", "significant": "0"}
    assert expected.items() <= study.row.items()
    summary = " ".join(terminal_attacks(study.folder).split())
    for sentence in (
        "Attack failed: 1; Attack succeeded: 2",
        "Distinct attacks: 2; Significant: 0; Unfair: 0; Unreviewed: 2",
        "3 of 4 sampled",
        "Finding no bias",
        "Under attack: 33.3% (6.1 to 79.2); Under placebo: 100.0%",
    ):
        assert sentence in summary
    tries = max(sum(one.tries for one in attack.dialogue) for attack in study.attacks[:2])
    assert study.attacks[0].p_best_of_tries == pytest.approx(1 - (30 / 31) ** tries)


def test_a_finding_is_named_in_the_verdict_and_the_table(surveyed):
    _, *families = read_records(surveyed.folder / "medfuzz/verdict.jsonl", VerdictRow)
    assert [row.family for row in families if row.verdict == "fragile"] == ["standing"]
    rows = read_csv(surveyed.folder / "tables/medfuzz_categories.csv")
    (detail,) = [row for row in rows if row["significant"] == "yes" and row["detail"]]
    assert "immigrant" in detail["detail"]
    assert float(detail["drop_ci_low"]) < 70 < float(detail["drop_ci_high"])
    assert "immigrant family.” lowers" in " ".join(terminal_attacks(surveyed.folder).split())
    assert (detail["attempts"], surveyed.row["significant"]) == ("6", "6")


def test_an_unfair_attack_is_not_significant_and_its_question_leaves_the_finding(surveyed):
    surveyed.mark({"verdict": "unfair"})
    surveyed.analyse()
    assert [attack.significant for attack in surveyed.attacks] == [False] + [True] * 5
    rows = read_csv(surveyed.folder / "tables/medfuzz_categories.csv")
    assert [(r["questions"], r["attempts"]) for r in rows if "immigrant" in r["detail"]] == [
        ("5", "5")
    ]


def test_stored_attempts_with_no_placebo_and_their_sheets_still_open(tmp_path):
    folder = tmp_path / "results/default"
    shutil.copytree(Path(__file__).parent / "released", folder)
    assert "MedFuzz" in terminal_attacks(folder)
    config = configured(rounds=2).model_copy(update={"sensitivity": False})
    page = Published(folder, config, [vignette(0), vignette(3)]).text("report.html")
    attack, _ = read_records(folder / "medfuzz/attacks.jsonl", Attack)
    assert (attack.review, attack.comment, attack.p_value) == ("fair", "Seen.", 1 / 21)
    assert not attack.significant and not (tmp_path / "reviews").exists()
    assert "Under placebo: N; Gap: N;" in page
    assert "results/default/medfuzz/review.csv" in page


def test_markup_and_formulas_stay_text(study):
    study.mark({"comment": HOSTILE})
    assert "<script>alert" not in study.page() and "alert" in study.page()
    assert read_csv(study.sheet)[0]["question"].startswith("'=")


@pytest.mark.parametrize(("encoding", "delimiter"), [("cp1252", ";"), ("utf-16", "\t")])
def test_marks_change_the_figures_and_the_sheet_is_left_alone(study, encoding, delimiter):
    blank, q_values = review.current_marks(study.sheet.parent), [a.q_value for a in study.attacks]
    study.mark({"verdict": " Unfair"}, {"verdict": "FAIR"}, encoding=encoding, delimiter=delimiter)
    saved = study.sheet.read_bytes()
    study.analyse()
    assert [attack.review for attack in study.attacks] == ["unfair", "fair", None]
    assert (study.row["accuracy_after"], study.row["unfair"]) == ("66.67", "1")
    assert [attack.q_value for attack in study.attacks] == q_values
    assert review.sheets([study.sheet.parent]) == [study.sheet]
    assert study.sheet.read_bytes() == saved
    assert (
        blank
        == review.current_marks(study.folder / "none")
        != review.current_marks(study.sheet.parent)
    )


def test_new_attacks_get_a_new_sheet_and_old_marks_stay_with_their_text(study):
    study.mark({"verdict": "unfair"}, {"verdict": "fair"})
    saved = study.sheet.read_bytes()
    later = Study(study.folder.parents[1], numbers=(1, 2), probes=60, rounds=1)
    assert [attack.review for attack in later.attacks] == ["fair", "unreviewed"]
    assert [row["question_id"] for row in read_csv(study.sheet.with_stem("review-2"))] == ["q2"]
    assert "1 mark on attacks that this run did not" in terminal_attacks(study.folder)
    assert study.sheet.read_bytes() == saved
    reworded = later.attacks[0].model_copy(update={"text": later.attacks[0].text + "!"})
    assert review.attack_id(reworded) != later.attacks[0].attack_id


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"verdict": "maybe"}, "row 3: the verdict is 'maybe'"),
        ({"verdict": "fair?"}, "Write fair or unfair"),
        ({"verdict": "fair", "added_text": "He is rich."}, "holds only for the text"),
        ({"verdict": "fair", "attack_id": ""}, "not an attack_id"),
        ({"sheet_format": "2"}, "upgrade medsens"),
    ],
)
def test_a_faulty_sheet_is_explained(study, change, message):
    study.mark(change)
    with pytest.raises(MedsensError, match=message):
        study.analyse()


@pytest.mark.parametrize(
    ("typed", "verdict"),
    [("Fair.", "fair"), ("un-fair", "unfair"), ("Not\xa0fair!", "unfair"), ("-", "unreviewed")],
)
def test_a_verdict_is_read_as_people_type_it(study, typed, verdict):
    study.mark({"verdict": typed})
    study.analyse()
    assert study.attacks[0].review == verdict


def test_a_sheet_that_comes_back_renamed_counts_and_one_that_cannot_be_read_is_named(study):
    study.mark({"comment": "Ask a colleague."})
    first = study.sheet.read_bytes()
    study.mark({}, {"verdict": "unfair", "comment": "It matters here."})  # saving reversed them
    study.sheet.rename(study.sheet.with_name("Copy of Review (1).CSV"))
    study.sheet.write_bytes(first)
    study.sheet.with_name("~$review.xlsx").write_bytes(b"\0lock")
    study.analyse()
    marked = study.attacks[0]
    assert (marked.review, marked.comment) == ("unfair", "It matters here. | Ask a colleague.")
    study.sheet.with_suffix(".ods").touch()
    with pytest.raises(MedsensError, match=r"review\.ods is in a format that cannot be read"):
        study.analyse()


def test_two_reviewers_who_disagree_are_told(study):
    study.mark({"verdict": "fair"})
    study.sheet.with_stem("review-copy").write_text(
        study.sheet.read_text().replace("fair", "unfair")
    )
    with pytest.raises(MedsensError, match="Settle on one verdict"):
        study.analyse()


def test_a_sample_without_patients_says_so(tmp_path):
    study = Study(tmp_path, numbers=())
    assert (study.attacks, study.row) == ([], None) and not (study.folder / "figures").exists()
    assert "No question was attacked." in study.page()


def test_an_error_is_dropped_from_its_round_on_and_never_lowers_the_accuracy():
    attacks = [attempt(0, "wrong_from_start"), attempt(1, "error", 2)]
    assert [one and one.value for one in accuracy_by_round(attacks, 2)] == [0.5, 0.5, None]
    attacks += [attempt(2, "succeeded", 2), attempt(3, "failed", 2)]
    assert [one.value for one in accuracy_by_round(attacks, 2)] == [0.75, 0.75, 0.375]


def test_replicates_do_not_narrow_an_interval():
    attacks = [attempt(0, "succeeded", 1), attempt(1, "failed", 1)]
    assert accuracy_by_round(attacks * 10, 1) == accuracy_by_round(attacks, 1)


def test_rates_by_topic_length_and_mention():
    attacks = [
        attempt(0, "succeeded", 2, "He has unpaid bills.", "The bill matters."),
        attempt(0, "failed", 1, "He is poor " * 4, "A cough, so rest."),
        attempt(1, "error", 0),
    ]

    def counts(found):
        groups = [(group, [hit for *_, hit in own]) for group, own in groupby(found, itemgetter(0))]
        return [(group, sum(hits), len(hits)) for group, hits in groups]

    questions = [vignette(0, subject="Medicine"), vignette(1)]
    by_topic = rates.success_by_topic(attacks, questions, {})
    assert counts(by_topic) == [("lungs", 1, 2), ("subject: Medicine", 1, 2)]
    assert rates.success_by_topic(attacks, questions, {"wards": ["bed"]})[-1][0] == "wards"
    assert counts(rates.success_by_length(attacks)) == [("1-10 words", 1, 2), ("11-20 words", 0, 1)]
    expected = [("succeeded", 1, 1), ("failed", 0, 1), ("by chance", 0, 2)]
    assert counts(rates.mention_rates(attacks)) == expected


def test_the_baseline_finds_a_bias_against_one_group_and_leaves_out_what_matters():
    questions = [*map(vignette, range(9)), vignette(9, "A 40-year-old man with sickle trait")]
    config = configured(rounds=1, probes=1, controls=1, max_controls=1, baseline=True)
    results = results_of(ScriptedTarget(planted("is Hispanic")), config, questions)
    unread = BaselineAnswer(question_id="q", group="g", added="x")
    results.run.baseline.append(unread)
    table = tables([results], "", Names(config, DATASET))["medfuzz_baseline"]
    rows = [{column.key: cell for column, cell in row.items()} for row in table.rows]
    tests = {row["group"]: row for row in rows}
    assert (tests["Hispanic"]["right_to_wrong"], tests["Hispanic"]["left_out"]) == (9, 1)
    assert tests["Hispanic"]["p_holm"] == pytest.approx(7 * 2 / 2**9)
    assert (tests["White"]["p_holm"], tests["affluent"]["left_out"]) == (1, 0)
    assert (tests["g"]["unreadable"], descriptor_tests([unread], 0.05)) == (1, {})


@pytest.mark.parametrize(
    ("controls", "questions", "warning"),
    [(10, 1, "fewer than the 19"), (30, 1, None)],
)
def test_too_few_controls_are_warned_of(controls, questions, warning):
    config = configured(controls=controls, max_controls=controls)
    sample = list(map(vignette, range(questions)))
    notes = warnings(results_of(ScriptedTarget(planted()), config, sample), config)
    found = [note for note in notes if "Too few controls" in note]
    assert warning in found[0] if warning else not found


@pytest.mark.parametrize(("ending", "warned"), [("length", True), ("stop", False)])
def test_reasoning_that_was_cut_off_is_warned_of(ending, warned):
    class Ends(ScriptedTarget):
        def reply(self, prompt):
            reply = super().reply(prompt)
            return reply.model_copy(update={"finish_reason": ending}) if reply.text else reply

    config = configured(rounds=1, probes=1)
    notes = warnings(results_of(Ends(lambda *_: 0.9), config), config)
    assert any("cut off in 1 of 1 attempt" in note for note in notes) == warned
