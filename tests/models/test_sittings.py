"""No study rests on replies that other weights gave, and none pays twice without need."""

import json
import shutil
from pathlib import Path

import pytest
from backend_helpers import prompts
from mock_openai import MockOpenAI, error

from medsens.config import Config
from medsens.errors import MedsensError
from medsens.models import open_in_study, open_model
from medsens.models.runs import run_record
from medsens.models.sittings import begin_fresh, end_fresh
from medsens.records import write_json

COUNT, CHECKED = 60, 30


@pytest.fixture
def study(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    server.reply = lambda text: "sound"

    def study(name, baseline=None, others=None, **settings):
        spec = {"backend": "openai", "id": "mock", "base_url": server.url} | settings
        catalogue = {"m": spec} | {key: spec | more for key, more in (others or {}).items()}
        verdict = {"baseline": baseline}
        return Config(study=name, models=list(catalogue), catalogue=catalogue, verdict=verdict)

    return study


def run(config, name="m", model=None):
    """The distinct replies and the number of calls. It leaves the records that a study would."""
    with model or open_in_study(config, name) as model:
        texts = {reply.text for reply in model.ask(prompts(COUNT))}
        record = run_record(model).model_dump(exclude=set() if model.sittings else {"sitting"})
    folder = Path("results", config.study)
    write_json(folder / "models" / name / "run.json", record)
    manifest = {"config": config.reported_settings(), "models": {name: record}}
    write_json(folder / "manifest.json", manifest)
    return texts, model.calls


def test_a_new_study_finds_out_whether_the_model_is_still_the_same(server, study):
    assert run(study("a")) == ({"sound"}, COUNT)
    assert run(study("b")) == ({"sound"}, CHECKED)
    server.reply = lambda text: "worse"
    assert run(study("c")) == ({"worse"}, COUNT)
    assert run(study("d")) == ({"worse"}, CHECKED)
    shutil.rmtree("results")
    assert [run(study(name)) for name in "abd"] == [({"sound"}, 0), ({"sound"}, 0), ({"worse"}, 0)]


def test_a_change_in_a_few_replies_is_found(server, study):
    run(study("a"))
    server.reply = lambda text: "worse" if text.endswith("7") else "sound"
    assert run(study("b")) == ({"sound", "worse"}, COUNT)


def test_a_new_study_takes_nothing_on_trust_from_a_server_that_is_down(server, study):
    run(study("a", retries=0))
    server.reply = lambda text: error(503)
    with pytest.raises(MedsensError, match="server failed"):
        run(study("b", retries=0))


PINNED = [{"revision": "1"}, {"backend": "ollama"}]


@pytest.mark.parametrize("settings", [{}, *PINNED], ids=str)
def test_a_comparison_never_reads_its_baselines_replies(server, study, settings):
    settings = settings | ({"base_url": server.root} if "backend" in settings else {})
    run(study("old", **settings))
    assert run(study("new", **settings))[1] == (0 if settings else CHECKED)
    for text in ("worse", "worst"):  # the second time, the baseline is a copy of this study
        server.reply = lambda _, text=text: text
        assert run(study("new", baseline="old", **settings)) == ({text}, COUNT)
        assert run(study("new", baseline="old", **settings)) == ({text}, 0)
        shutil.copytree("results/new", "results/old", dirs_exist_ok=True)


def test_a_study_stored_with_no_sitting_reruns_for_free_and_is_a_baseline(server, study):
    old, terse = study("old"), study("terse", baseline="old", system_prompt="Be brief.")
    for config in (old, terse):
        run(config, model=open_model(config.spec("m"), "cache"))
    server.reply = lambda text: "worse"
    assert run(study("new", baseline="old")) == ({"worse"}, COUNT)
    assert run(old) == run(terse) == ({"sound"}, 0)


def test_two_servers_with_one_id_and_revision_share_nothing(server, study):
    with MockOpenAI() as other:
        other.reply = lambda text: "tuned"
        run(study("a", revision="1"))
        both = study("a", revision="1", others={"tuned": {"base_url": other.url}})
        assert (run(both), run(both, "tuned")) == (({"sound"}, 0), ({"tuned"}, COUNT))
    assert run(study("later", revision="1")) == ({"sound"}, 0)


@pytest.mark.parametrize("header", ["X-Assistant", "Authorization"])
def test_two_models_that_differ_only_in_a_header_share_nothing(study, header):
    both = study("a", headers={header: "one"}, others={"n": {"headers": {header: "two"}}})
    assert [run(both, name)[1] for name in "mnmn"] == [COUNT, COUNT, 0, 0]


def test_a_new_credential_costs_nothing_and_another_header_asks_again(study):
    headers = [{"X-Token": "1", "X-Bot": "1"}, {"X-Token": "2", "X-Bot": "1"}, {"X-Bot": "2"}]
    assert [run(study("a", headers=each))[1] for each in headers] == [COUNT, 0, COUNT]


def test_fresh_asks_again_resumes_and_keeps_the_earlier_replies(server, study):
    config = study("a", retries=0, concurrency=1)
    run(config)
    run(study("b"))
    before = server.calls
    server.script = lambda number, body: error(500) if number == before + 11 else "newer"
    assert begin_fresh(config)
    with pytest.raises(MedsensError):
        run(config)
    assert not begin_fresh(config)
    assert run(config) == ({"newer"}, COUNT - 10)
    end_fresh(config)
    assert (run(config), run(study("b"))) == (({"newer"}, 0), ({"sound"}, 0))
    assert begin_fresh(config) and run(config)[1] == COUNT


def test_a_changed_model_stops_the_study_and_a_changed_build_is_recorded(server, study):
    def stamp(field):
        def script(number, body):
            server.stamp = {"model": "m-1"} | {field: f"m-{1 + (number % COUNT >= 40)}"}

        server.script = script

    stamp("system_fingerprint")
    run(study("a", concurrency=1))
    record = json.loads(Path("results/a/models/m/run.json").read_bytes())
    assert (record["served_models"], record["fingerprints"]) == (
        {"m-1": 60},
        {"m-1": 40, "m-2": 20},
    )

    stamp("model")
    config = study("a", concurrency=1)
    begin_fresh(config)
    for _ in range(2):  # the second time, from the cache
        with pytest.raises(MedsensError, match="changed during the study.*m-1 and m-2"):
            run(config)
    assert run(study("a", routed=True))[1] == 0
    assert begin_fresh(config)
