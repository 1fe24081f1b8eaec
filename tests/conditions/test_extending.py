"""The examples in docs/wordings.md, run as written."""

import re

import yaml
from workflow_helpers import ROOT

from medsens.conditions import CONDITIONS, conditions_of
from medsens.conditions.select import candidates, make_variants
from medsens.conditions.tools import Tools
from medsens.config.load import load_config
from medsens.jobs.plan import planned
from medsens.questions import load_dataset

PAGE = (ROOT / "docs" / "wordings.md").read_text(encoding="utf-8")
FUNCTION, CONDITION = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
(SETTINGS,) = re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL)
QUESTION = load_dataset("bundled-vignettes")[0][0]


def test_a_users_function_becomes_a_condition(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my_perturbations.py").write_text(FUNCTION)
    settings = yaml.safe_load(SETTINGS)
    settings["perturb"]["conditions"] = []
    config = planned(load_config(overrides=settings))
    (variant,) = candidates(QUESTION, conditions_of(config)["shout"], Tools(config, None))
    assert variant.condition == "shout" and variant.text != QUESTION.question
    assert variant.text.lower() == QUESTION.question.lower()


def test_a_condition_is_one_class_and_one_line(monkeypatch):
    names = {}
    exec(CONDITION, names)
    monkeypatch.setitem(CONDITIONS, "polite", names["Polite"]())
    config = planned(
        load_config(overrides={"perturb": {"conditions": ["polite"]}, "curves": {"models": []}})
    )
    tools = Tools(config, None, [QUESTION])
    *_, polite = make_variants(tools)
    assert polite.selected and polite.text == f"Please help. {QUESTION.question}"
