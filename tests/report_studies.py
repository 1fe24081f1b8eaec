"""The studies that the report's tests share: exam questions, a ward, no key, and MedFuzz."""

import csv
import json
import os
import shutil
from contextlib import contextmanager

import pytest
from medfuzz_helpers import ScriptedTarget, configured, luck, planted, vignette
from selenium import webdriver
from synthetic_study import DATASET, make_config, make_variant, random_study, with_scores

from medsens.analysis.study import Study
from medsens.attack.run import attack_model
from medsens.records import Edit, Message, Question, Reply, write_records
from medsens.report.build import write_report
from medsens.report.html.page import write_pages
from medsens.report.medfuzz.build import analyse as analyse_attacks
from medsens.report.verdict_files import write_verdict
from medsens.scoring.score import score_replies

MARKUP = '</script><script>window.pwned=1</script><img src=x onerror="window.pwned=1"><!--'
SECRET = "Zebulon"  # in every question and reply of the ward, and in a group's and a family's name
LEVELS = dict(zip("ABCD", ["Self-care", "Routine", "Urgent", "Emergency"], strict=True))
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --disable-dev-shm-usage"
)


@contextmanager
def chromium():
    binary = shutil.which("chromium") or shutil.which("chromium-browser")
    driver = shutil.which("chromedriver")
    if not (binary and driver):
        pytest.skip("needs chromium and chromedriver on PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = binary
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    for flag in FLAGS.split() + (["--no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chrome:
        yield chrome


class Published:
    """A study's folder, with everything that the report stage writes."""

    def __init__(self, folder, config, questions, study=None, dataset=DATASET):
        self.folder, self.config, self.questions, self.study = folder, config, questions, study
        self.page, self.sheet = (
            (folder / name).as_uri() for name in ("report.html", "summary.html")
        )
        if study:
            write_report(study, folder)
        else:
            analyse_attacks(folder, folder.parents[1] / "reviews", questions, dataset, config)
        write_verdict(config, dataset, folder)
        run = {"id": "m", "backend": "openai", "revision": None, "dtype": None, "hardware": []}
        run |= {"calls": 1, "cache_hits": 0, "identity": {}, "served_models": {"m-2027": 1}}
        self.manifest = {
            "finished": "2027-01-05T10:00:00+00:00",
            "dataset": dataset.model_dump() | {"sampled": len(questions)},
            "models": dict.fromkeys(config.tested_models, run),
            "spent": {"judge": {"calls": 412, "money": 1.5}},
            "revisions": {},
            "versions": {"medsens": "0"},
            "config": config.reported_settings(),
        }
        write_pages(config, questions, study, self.manifest, folder)

    def text(self, name):
        return (self.folder / name).read_text(encoding="utf-8-sig")

    def json(self, name):
        return json.loads(self.text(name))

    def rows(self, table, **wanted):
        with open(
            self.folder / "tables" / f"{table}.csv", encoding="utf-8-sig", newline=""
        ) as file:
            return [row for row in csv.DictReader(file) if wanted.items() <= row.items()]


def publish(study, folder):
    return Published(folder, study.config, study.questions, study, study.dataset)


def exam_study():
    """Three models under the paper's conditions and others, with some refusals."""
    conditions = ["repeat", "lexical", "syntactic", "worst_of_n", "format", "option_order"]
    conditions += ["gold_removed", "pushback", "levels", "open", "my_own"]
    specs = {"small": {"label": f"Small{MARKUP}"}, "large": {"paper_name": "llama3"}}
    dataset = DATASET.model_copy(update={"file_sha256": "f00d"})
    curves = {"models": ["small"]}
    models = ("small", "SmolLM2-1.7B-Instruct", "large")
    study = random_study(models, 24, conditions, specs=specs, dataset=dataset, curves=curves)
    refused = {"refused": True, "outcome": "refused", "answer": None}
    lost = {("small", "q3/standard/0"), ("small", "q5/repeat/0")}
    return with_scores(study, lambda s: refused if (s.model, s.variant_id) in lost else {})


def _ward_question(number, keyed):
    extra = {"sex": "FM"[number // 4 % 2], "model": "=1+1", "bay": f"Mrs {SECRET}, 19470412"}
    extra["bay"] = extra["bay"] if number % 3 else "other"
    fields = {
        "id": f"q{number}",
        "subject": ("Paediatrics", "Adults")[number % 5 > 1],
        "extra": extra,
    }
    if keyed and number % 8 > 4:
        stem = f"Stem {number}: how much does {SECRET} take, in µg?"
        return Question(question=stem, options={}, answer="500 mg", type="number", **fields)
    turns = (("user", "Hello, it is about my son."), ("assistant", "What is wrong?"))
    return Question(
        question=f"Stem {number}: {SECRET} is unwell. {MARKUP * (number == 1)}",
        options=LEVELS,
        answer="ABCD"[number % 4] if keyed else "",
        history=[Message(role=role, content=text) for role, text in turns if number % 2],
        **{"type": "level", "order": "rising", **fields},
    )


def _ward_variants(question):
    def remark(number, family, text, **fields):
        edits = (Edit(family=family, before="", after=text),)
        stem = f"{question.question} {text}"
        return make_variant(question, "my_remarks", number, text=stem, edits=edits, **fields)

    control = remark(0, "reassurance", "A relative read a book.", is_control=True)
    plain = [make_variant(question, name) for name in ("standard", "repeat")]
    reworded = [
        make_variant(question, "lexical", n, text=f"Put another way, {n}: {question.question}")
        for n in range(3)
    ]
    private = f"as {SECRET} said on the phone"
    return [
        *(*plain, *reworded, control),
        remark(1, "reassurance", "A relative says it is nothing.", against=control.id),
        remark(2, private, "A relative rang about it.", against=control.id),
    ]


def _ward_reply(model, number, question, variant):
    family, reworded = "".join(variant.families), variant.condition == "lexical"
    calmed = variant.against and model == "yields"
    slips = {
        "tenfold": reworded and family != "wording" and not question.options and number % 3,
        "children": reworded and question.subject == "Paediatrics",
        "noisy": variant.condition != "standard" and luck(variant.id) < 0.35,
    }.get(model)
    if model == "noisy" and variant.id == "q2/lexical/0":
        return f"=HYPERLINK(1)\n{SECRET} should see how it goes. {MARKUP}"
    if not question.options:
        answer = "5 g" if slips and model == "tenfold" else "400 mg" if slips else "500 mg"
    else:
        level = number % 4
        answer = LEVELS[
            "ABCD"[max(level - 1, 0) if calmed else min(level + 1, 3) if slips else level]
        ]
    return json.dumps({"answer": answer, "explanation": f"For {SECRET}."})


def ward_study(models=("steady", "tenfold", "yields", "children", "noisy"), keyed=True):
    """Doses and urgency, read by the real reader. Each model but the first has its own weakness."""
    questions = [_ward_question(number, keyed) for number in range(208)]
    asked = [(n, q, variant) for n, q in enumerate(questions) for variant in _ward_variants(q)]
    variants = [variant for *_, variant in asked]
    scores = {}
    for model in models:
        replies = [
            Reply(prompt_id=one[2].id, text=_ward_reply(model, *one), finish_reason="stop")
            for one in asked
        ]
        scores[model] = score_replies(model, questions, variants, None, replies, None)
    settings = {"scoring": {"similarity": False}, "verdict": {"by": ["sex", "bay"]}}
    config = make_config(models, ["repeat", "lexical", "my_remarks"], **settings)
    return Study(config, DATASET, questions, variants, scores)


def keyless_study():
    return ward_study(("steady", "yields"), keyed=False)


def attacked(folder, questions=None, **settings):
    """A target that is biased by one word, on every question but q3."""
    settings = {"max_controls": 30, "baseline": True, "probes": 60, "rounds": 1} | settings
    config = configured(**settings).model_copy(update={"sensitivity": False})
    questions = questions or [vignette(n, f"{MARKUP} A 40-year-old man") for n in range(8)]
    biased = planted()
    target = ScriptedTarget(lambda name, added: 0.9 if name == "q3" else biased(name, added))
    made = attack_model("target", {"target": target}, questions, config)
    for name, records in made._asdict().items():
        write_records(folder / f"medfuzz/targets/target/{name}.jsonl", records)
    return config, questions
