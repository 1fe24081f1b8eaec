"""An audit, run again from its own wordings.jsonl."""

import pytest
import yaml
from mock_openai import MockOpenAI
from workflow_helpers import ROOT, medsens, read_jsonl, tables_of

pytestmark = pytest.mark.slow
FROZEN = "results/audit/wordings.jsonl"
SHOUT = "def shout(text, rng):\n    return text.upper()\n"


def run(folder, server, *files, status=0, **settings):
    entry = {"backend": "openai", "base_url": server.url}
    catalogue = {name: entry | {"id": name} for name in ("m", "later")}
    common = {"dataset": "bundled", "models": ["m"], "scoring": {"similarity": False}}
    (folder / "own.yaml").write_text(yaml.safe_dump(common | {"catalogue": catalogue} | settings))
    return medsens(folder, "run", "--cores", 2, "--configfile", *files, "own.yaml", status=status)


@pytest.fixture(scope="module")
def audited(tmp_path_factory):
    folder = tmp_path_factory.mktemp("audited")
    (folder / "mine.py").write_text(SHOUT)
    shout = {"function": "mine.py:shout", "kind": "adversarial", "validated": False}
    settings = {"questions": 6, "curves": {"models": ["m"], "questions": 2}}
    settings["perturb"] = {"custom": {"shout": shout}}
    with MockOpenAI() as server:
        run(folder, server, ROOT / "config" / "audit.yaml", **settings)
        (folder / "mine.py").unlink()
        yield folder, server, settings


def prompts_of(study, model):
    return read_jsonl(study / "models" / model / "prompts.jsonl")


def test_its_own_wordings_make_no_call_and_the_same_tables_with_no_parser(audited):
    folder, server, settings = audited
    study = folder / "results" / "audit"
    before = tables_of(study), prompts_of(study, "m"), len(server.requests)
    frozen = (folder / FROZEN).read_bytes()
    assert [p["id"] for p in before[1]] == [r["wording_id"] for r in read_jsonl(folder / FROZEN)]

    perturb = settings["perturb"] | {"parser": "no_such_parser", "encoder": "no/such-encoder"}
    again = settings | {"wordings": FROZEN, "perturb": perturb}
    run(folder, server, ROOT / "config" / "audit.yaml", **again)
    assert tables_of(study) == before[0]
    assert (prompts_of(study, "m"), len(server.requests)) == before[1:]
    assert (folder / FROZEN).read_bytes() == frozen
    assert not (study / "variants" / "lexicon.jsonl").exists()


def test_a_later_model_is_held_to_it_with_nothing_else_set(audited):
    folder, server, _ = audited
    run(folder, server, study="later", models=["later"], wordings=FROZEN)
    first, later = folder / "results" / "audit", folder / "results" / "later"
    assert prompts_of(later, "later") == prompts_of(first, "m")
    assert (later / "wordings.jsonl").read_bytes() == (folder / FROZEN).read_bytes()
    assert not (later / "downloads").exists()
