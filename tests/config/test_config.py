import codecs

import pytest
from workflow_helpers import ROOT

from medsens.config import slug
from medsens.config.load import load_config, read_overrides
from medsens.errors import MedsensError
from medsens.jobs.plan import planned


@pytest.mark.parametrize("path", sorted((ROOT / "config").glob("*.yaml")), ids=lambda p: p.name)
def test_shipped_configs_load_and_only_paper_never_falls_back(path):
    assert load_config([path]).allow_fallback == (path.name != "paper.yaml")


@pytest.mark.parametrize(
    ("overrides", "expected"),
    [
        ({"qestions": 5}, "unknown key 'qestions'. Did you mean 'questions'?"),
        ({"perturb": {"topk": 5}}, "perturb: unknown key 'topk'. Did you mean 'top_k'?"),
        ({"models": ["smollm2-350m"]}, "Did you mean 'smollm2-360m'?"),
        ({"models": []}, "models: "),
        ({"models": ["bert-base", "bert-base"]}, "bert-base twice"),
        ({"curves": {"models": ["flan-t5"]}}, "Did you mean 'flan-t5-base'?"),
        ({"questions": 0}, "questions: must be a whole number above 0"),
        ({"questions": True}, "questions: must be a whole number above 0"),
        ({"questions": "ten"}, "questions: must be a whole number above 0"),
        ({"dataset": "medmqca"}, "Did you mean 'medmcqa'?"),
        ({"dataset": "nowhere/q.csv"}, "there is no file nowhere/q.csv"),
        ({"study": "../up"}, "study: "),
        ({"study": "reference"}, "rename the study"),
        ({"perturb": {"conditions": ["lexcal"]}}, "Did you mean 'lexical'?"),
        ({"perturb": {"conditions": "lexical"}}, "must be a list, such as [lexical]"),
        ({"perturb": {"top_k": -1}}, "perturb.top_k: Input should be greater than 0; got -1"),
        ({"perturb": {"conditions": ["paraphrase"]}}, "perturb.paraphraser"),
        ({"perturb": {"custom": {"lexical": {"function": "a.py:f"}}}}, "must be a new name"),
        ({"instruction": "Go.", "perturb": {"conditions": ["instruction"]}}, "rephrasings"),
        ({"sensitivity": False}, "nothing to do"),
    ],
)
def test_a_bad_config_names_its_fault(overrides, expected):
    with pytest.raises(MedsensError) as caught:
        planned(load_config(overrides=overrides))
    assert expected in str(caught.value)


@pytest.mark.parametrize(
    "entry",
    [
        {"api_key": "sk-secret"},
        {"api_key_env": "sk-secret"},
        {"base_url": "http://me:sk-secret@localhost/v1"},
        "sk-secret",
    ],
)
def test_a_key_pasted_into_the_config_is_not_echoed(entry):
    if isinstance(entry, dict):
        entry = {"backend": "openai", "id": "m", **entry}
    with pytest.raises(MedsensError) as caught:
        planned(load_config(overrides={"catalogue": {"mine": entry}}))
    assert "sk-secret" not in str(caught.value)


def test_command_line_strings_are_converted():
    pairs = ["questions=12", "seed=3", "study=2024", "models=[bert-base,ollama:qwen3:4b]"]
    config = load_config(overrides=read_overrides([*pairs, "repeat=false"]))
    assert (config.questions, config.seed, config.study, config.repeat) == (12, 3, "2024", False)
    assert config.spec(config.models[1]).id == "qwen3:4b"
    assert load_config(overrides={"models": "bert-base, a/b"}).models == ("bert-base", "a/b")


@pytest.mark.parametrize(
    "encode",
    [
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n").encode("cp1252"),
        lambda text: text.replace("  ", "\N{NO-BREAK SPACE}" * 2).encode(),
    ],
)
def test_a_config_reads_the_same_however_it_was_saved(tmp_path, encode):
    path = tmp_path / "config.yaml"
    path.write_bytes(encode("instruction: Réponds.\nperturb:\n  top_k: 3\n"))
    config = load_config([path])
    assert (config.instruction, config.perturb.top_k) == ("Réponds.", 3)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("seed: 1\nseed: 2\n", "line 2: the key 'seed' is given twice"),
        ("perturb:\n\ttop_k: 3\n", "not tabs"),
        ("questions:5", "a space after each colon"),
        ("study: \N{LEFT DOUBLE QUOTATION MARK}mine\N{RIGHT DOUBLE QUOTATION MARK}", "study: "),
    ],
)
def test_a_mistyped_file_is_refused(tmp_path, text, expected):
    path = tmp_path / "config.yaml"
    path.write_text(text, encoding="utf-8")
    with pytest.raises(MedsensError, match=expected):
        load_config([path])


def test_removing_a_model_does_not_move_another_onto_the_curves():
    config = load_config(overrides={"models": ["smollm2-135m", "flan-t5-base", "bert-base"]})
    assert config.curve_models == ("smollm2-135m",)
    assert load_config(overrides={"models": ["bert-base"]}).curve_models == ("bert-base",)


def test_model_folders_are_safe_and_distinct():
    names = ["a/b", "a:b", "a-b", "../a/b", "ollama:x y;rm"]
    folders = [slug(name) for name in names]
    assert len(set(folders)) == len(names)
    assert all(folder[0] != "." and not set(folder) & set("/: ;") for folder in folders)
