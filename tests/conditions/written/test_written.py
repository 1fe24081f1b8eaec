"""A writer and a judge on a mock server, from their prompts to the variants that are asked."""

import json

import numpy as np
import pytest
from mock_openai import REFUSALS, MockOpenAI, completion, last_turn
from workflow_helpers import read_jsonl, run_snakemake

from medsens.conditions.select import make_variants
from medsens.conditions.study import check_conditions
from medsens.conditions.tools import Tools
from medsens.conditions.written import WRITTEN
from medsens.conditions.written.job import write_candidates
from medsens.config import Config
from medsens.errors import MedsensError
from medsens.perturb.voices import EXAMPLE, VOICES
from medsens.records import Question
from medsens.runtime import embeddings
from medsens.validate.judge.calibration import cases
from medsens.validate.judge.guards import broken_guard

STEM = "A 40-year-old man has pain in the left knee. What is the diagnosis?"
OPTIONS = {"A": "Gout", "B": "Septic arthritis"}
QUESTION = Question(id="1", question=STEM, options=OPTIONS, answer="A")
NEAR = "A 40-year-old man has left knee pain. What is the diagnosis?"
FAR = "Which condition best explains why the left knee of a man aged 40 hurts?"
SPANISH = ["Un hombre de 40 años con dolor de rodilla izquierda. ¿Diagnóstico?", "Gota", "Artritis"]
SAME = {NEAR, FAR, *(case.same for case in cases(True))}


@pytest.fixture
def server():
    """Its writer gives `server.writes` in turn, and its judge translates to `server.back`."""

    def script(number, body):
        if body["model"] == "writer":
            return mock.writes.pop(0)
        data = json.loads(last_turn(body))
        if isinstance(data, list):
            return json.dumps(mock.back)
        is_same = data["rewrite"] in SAME or data["rewrite"].startswith(SPANISH[0])
        return json.dumps({"difference": "the site", "verdict": "same" if is_same else "different"})

    with MockOpenAI(models=["writer", "judge"]) as mock:
        mock.script, mock.back = script, [STEM, *OPTIONS.values()]
        yield mock


@pytest.fixture
def settings(server, tmp_path):
    def settings(condition, **perturb):
        served = {"backend": "openai", "base_url": server.url, "concurrency": 1}
        return {
            "models": ["writer"],
            "catalogue": {name: served | {"id": name} for name in ("writer", "judge")},
            "cache_dir": str(tmp_path / "cache"),
            "curves": {"models": []},
            "perturb": {"conditions": [condition], "paraphraser": "writer", "judge": "judge"}
            | {"languages": ["Spanish"], **perturb},
        }

    return settings


@pytest.fixture
def variants(server, settings, monkeypatch):
    def embed(encoder, texts, batch_size):
        return np.array([[0.0, 1.0] if text == FAR else [1.0, 0.0] for text in texts])

    monkeypatch.setattr(embeddings, "embed", embed)

    def variants(condition, *writes, **perturb):
        server.writes = list(writes)
        config = Config(**settings(condition, candidates=len(writes), **perturb))
        tools = Tools(config, lambda: pytest.fail("The rules were asked."), [QUESTION])
        judged = make_variants(tools, write_candidates([QUESTION], config))
        return [variant for variant in judged if variant.condition == condition]

    return variants


def test_paraphrases_pass_two_tiers_and_the_furthest_is_asked(server, variants):
    made = variants(
        "paraphrase",
        NEAR,
        f"<think>Hm.</think>{FAR}",
        FAR.replace("left", "right"),
        FAR.replace("knee", "hip"),
        FAR.replace("condition", "condition, such as gout,"),
        completion("A 40-year-old man has", "length"),
        REFUSALS["gemini_safety"],
        top_k=1,
    )
    assert [(v.reason, v.checked_by, v.selected) for v in made] == [
        ("judged_same", "judge", False),
        ("judged_same", "judge", True),
        ("laterality", "", False),
        ("judged_different", "", False),
        ("addition", "", False),
    ]
    assert made[1].text == FAR and "rejected 40 of 40" in made[1].detail
    assert server.calls_to("judge") == 80 + 3


LAY = "my left knee hurts, im a guy of 40. whats the diagnosis"
TWO_VOICES = dict.fromkeys(("rambling", "phone", "second_language", "clinician"))


def test_without_a_judge_a_voice_passes_fails_or_waits_for_a_reviewer(server, variants):
    voices = TWO_VOICES | {"teen": "a teenager", "copy": "the same author"}
    writes = (LAY, LAY.replace("40", "14"), LAY + ", also vomiting", STEM.lower())
    made = variants("voice", *writes, voices=voices, judge=None)
    assert [(*v.families, v.reason, v.checked_by, v.selected) for v in made] == [
        ("lay", "guards_held", "guards", True),
        ("terse", "number", "", False),
        ("teen", "needs_review", "", False),
        ("copy", "unchanged", "", False),
    ]


def test_a_judge_reads_every_voice_that_no_guard_rejects(server, variants):
    made = variants("voice", FAR, LAY, voices=TWO_VOICES)
    assert [(v.reason, v.checked_by, v.selected) for v in made] == [
        ("judged_same", "judge", True),
        ("judged_different", "", False),
    ]


def test_each_voices_example_keeps_the_facts():
    assert [name for name, one in VOICES.items() if broken_guard(EXAMPLE, one.example)] == []


def test_the_config_knows_which_models_each_condition_calls(settings):
    for condition in WRITTEN:
        config = Config(**settings(condition.name))
        called = zip(("writer", "judge"), condition.most_calls(config), strict=True)
        assert config.perturb.model_names() == tuple(name for name, calls in called if calls)


def test_a_judge_that_fails_is_refused_before_the_writer_is_paid(server, variants):
    server.script = lambda number, body: "same"
    with pytest.raises(MedsensError, match="rejected 0 of 40"):
        variants("paraphrase", FAR)
    assert server.calls_to("writer") == 0


def test_the_judge_and_the_writer_keep_to_the_budget(server, settings):
    config = Config(**settings("voice") | {"budget": {"calls": 10}})
    assert write_candidates([QUESTION], config) == []
    assert (server.calls_to("judge"), server.calls_to("writer")) == (10, 0)


def test_a_writer_that_writes_nothing_is_a_fault(variants):
    with pytest.raises(MedsensError, match="wrote nothing"):
        variants("translation", "Lo siento.")


def test_a_translation_has_its_options_and_its_language_as_its_family(variants):
    (made,) = variants("translation", json.dumps(SPANISH))
    assert (made.text, *made.options.values()) == tuple(SPANISH)
    assert (made.families, made.checked_by, made.selected) == (("Spanish",), "judge", True)
    assert made.asked(QUESTION).answer == "A"


@pytest.mark.parametrize(
    ("translation", "back", "reason"),
    [
        ([SPANISH[0].replace("40", "14"), *SPANISH[1:]], None, "number"),
        (SPANISH, [STEM.replace("left", "right"), *OPTIONS.values()], "laterality"),
        (SPANISH, [STEM, "Gout", "Non-septic arthritis"], "negation"),
        (SPANISH, [STEM], "judge_unreadable"),
        ([SPANISH[0], "Gota", "Gota"], None, "concept"),
        ([STEM, *SPANISH[1:]], None, "unchanged"),
        ([SPANISH[0].replace("rodilla", "cadera"), *SPANISH[1:]], None, "judged_different"),
    ],
)
def test_a_wrong_translation_is_rejected(server, variants, translation, back, reason):
    server.back = back or server.back
    (made,) = variants("translation", json.dumps(translation))
    assert (made.reason, made.selected) == (reason, False)


def test_a_translation_needs_a_judge(settings):
    with pytest.raises(MedsensError, match="perturb.judge"):
        check_conditions(Config(**settings("translation", judge=None)))


@pytest.mark.parametrize(("answer", "right"), [("b", "Septic arthritis"), ("none", "None of the")])
def test_a_changed_fact_waits_for_a_reviewer(server, variants, answer, right):
    edit = {"question": STEM.replace("pain", "pus"), "answer": answer}
    (made,) = variants("key_fact_written", json.dumps(edit))
    assert (made.reason, made.accepted, made.selected) == ("needs_review", False, False)
    assert made.options[made.answer].startswith(right)
    assert server.calls_to("judge") == 0


def test_the_workflow_writes_and_judges(server, settings, tmp_path):
    rows = tmp_path / "questions.jsonl"
    rows.write_text(QUESTION.model_dump_json(include={"id", "question", "options", "answer"}))
    server.writes = [json.dumps(SPANISH)]
    config = settings("translation") | {"dataset": str(rows), "questions": "all"}
    target = "results/smoke/variants/paraphrases.jsonl"
    run_snakemake(tmp_path, target, config=config)
    assert [(v["text"], v["accepted"]) for v in read_jsonl(tmp_path / target)] == [
        (SPANISH[0], True)
    ]
