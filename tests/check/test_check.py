import json
import re
from types import SimpleNamespace

import httpx2
import huggingface_hub
import pytest
from huggingface_hub.errors import GatedRepoError
from mock_openai import REFUSALS, MockOpenAI, Response, completion, error

from medsens.check import checks
from medsens.check.checks import check_config, check_jobs
from medsens.check.models import standard_prompts
from medsens.cli import main
from medsens.config.load import load_config
from medsens.jobs.plan import planned
from medsens.models import open_in_study
from medsens.models.local import backend, machine
from medsens.models.recorded import request_for
from medsens.questions import load_dataset


def checkpoint(folder, megabytes=1, dtype="bfloat16"):
    folder.mkdir()
    (folder / "config.json").write_text(json.dumps({"dtype": dtype}))
    with open(folder / "model.safetensors", "wb") as sparse:
        sparse.truncate(megabytes * 10**6)
    return str(folder)


@pytest.fixture
def server(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with MockOpenAI() as mock:
        yield mock


@pytest.fixture(autouse=True)
def no_torch(monkeypatch):
    """A GPU that the driver lists is usable, and a local call takes two seconds."""
    monkeypatch.setattr(machine.hardware, "gpu_problem", lambda: None)
    monkeypatch.setattr(machine.hardware, "gpu_megabytes", lambda: 0)
    monkeypatch.setattr(backend, "estimate_calls", lambda spec, calls, **_: 2 * calls)


@pytest.fixture
def config(tmp_path, server):
    """Builds a config of the given models that needs nothing from the Hub."""
    small = checkpoint(tmp_path / "small")

    def config(catalogue, **more):
        settings = {
            "dataset": "bundled",
            "questions": 10,
            "models": list(catalogue),
            "catalogue": catalogue,
            "cache_dir": str(tmp_path / "cache"),
            "perturb": {"encoder": small, "linker": {"encoders": [small]}}
            | more.pop("perturb", {}),
            "scoring": {"bertscore_model": small, "sentence_encoder": small},
        }
        return load_config(overrides=settings | more)

    return config


def served(server, **more):
    return {"backend": "openai", "id": "mock", "base_url": server.url, **more}


def found(report, level="problem"):
    return {f.subject: f.message for f in report.findings if f.level == level}


def gated(url, **_):
    raise GatedRepoError("", response=httpx2.Response(403, request=httpx2.Request("GET", url)))


def hub_offers(monkeypatch, sizes, file_metadata=lambda *_, **__: SimpleNamespace(size=9)):
    files = [SimpleNamespace(rfilename=name, size=size) for name, size in sizes.items()]
    info = SimpleNamespace(siblings=files)
    monkeypatch.setattr(huggingface_hub, "get_hf_file_metadata", file_metadata)
    monkeypatch.setattr(huggingface_hub.HfApi, "model_info", lambda *_, **__: info)


def test_all_that_is_lacking_is_listed_at_once(config, server, tmp_path, monkeypatch):
    hub_offers(monkeypatch, {"model.safetensors": 10**6}, gated)
    monkeypatch.setattr(backend, "find_spec", lambda name: None)
    monkeypatch.setenv("WRONG_KEY", "sk-wrong-0123456789abcdef")
    with MockOpenAI() as stopped:
        pass
    with MockOpenAI(key="right") as guarded:
        lacking = {
            "no-key": (served(server, api_key_env="UNSET_KEY"), "export UNSET_KEY="),
            "bad-key": (served(guarded, api_key_env="WRONG_KEY"), "refused the key"),
            "down": ({"backend": "ollama", "id": "m", "base_url": stopped.root}, "ollama serve"),
            "unpulled": ({"backend": "ollama", "id": "m", "base_url": server.root}, "pull m`"),
            "gated": ({"id": "owner/gated"}, "Accept its licence"),
            "lost": ({"id": str(tmp_path / "lost")}, "Correct the path"),
            "4bit": ({"id": str(tmp_path / "small"), "quantisation": "4bit"}, "pip install bits"),
            "taped": ({"backend": "recorded", "id": str(tmp_path / "r.jsonl")}, "export_prompts"),
        }
        catalogue = {name: spec for name, (spec, _) in lacking.items()} | {"fine": served(server)}
        report = check_config(config(catalogue, perturb={"parser": "en_core_sci_none"}))

    problems = found(report)
    assert not report.ok
    assert set(problems) == {*lacking, "perturb.parser"}
    for name, (_, remedy) in lacking.items():
        assert remedy in problems[name]
    assert "0123456789" not in report.render()
    assert server.calls == guarded.calls == 0


def test_calls_and_tokens_are_counted_for_each_model(config, server):
    catalogue = {"a": served(server, max_new_tokens=50), "b": served(server), "c": served(server)}
    curves = {"questions": 4, "models": ["a", "c"]}
    report = check_config(config(catalogue, models=["a", "b"], curves=curves, perturb={"top_k": 2}))
    in_table = 10 * (1 + 1 + 2 + 2 + 1 + 2)  # standard, repeat, three rewordings, option order
    assert {cost.model: cost.calls for cost in report.costs} == {
        "a": in_table + 40,
        "b": in_table,
        "c": 10 + 40,
    }
    assert 50 * 100 < report.costs[0].prompt_tokens < 200 * 100
    assert report.ok and "6,500" in report.render()


def test_a_name_that_the_server_does_not_list_is_only_a_warning(config, server):
    report = check_config(config({"m": served(server, id="mokc")}))
    assert report.ok and "Did you mean 'mock'?" in found(report, "warning")["m"]


def test_a_download_is_listed_with_its_size(config, monkeypatch):
    sizes = {"model.safetensors": 3 * 10**8, "pytorch_model.bin": 3 * 10**8, "config.json": 9}
    hub_offers(monkeypatch, sizes)
    assert "owner/new (300 MB)" in check_config(config({"m": {"id": "owner/new"}})).render()


@pytest.mark.parametrize(
    ("gpu", "memory", "settings", "level"),
    [
        (24_000, 8000, {}, None),
        (12_000, 64_000, {}, "warning"),
        (24_000, 64_000, {"dtype": "float32"}, "warning"),
        (12_000, 8000, {"quantisation": "4bit"}, None),
        (0, 64_000, {}, "warning"),
        (0, 8000, {}, "problem"),
    ],
)
def test_a_model_is_weighed_against_the_memory(
    config, tmp_path, monkeypatch, gpu, memory, settings, level
):
    monkeypatch.setattr(machine.hardware, "gpu_megabytes", lambda: gpu)
    monkeypatch.setattr(machine.hardware, "memory_megabytes", lambda: memory)
    monkeypatch.setattr(backend, "find_spec", lambda name: True)
    large = config({"8b": {"id": checkpoint(tmp_path / "8b", 16_000), **settings}})
    levels = [f.level for f in check_jobs(large, ["8b"], [], on_cluster=False).findings]
    assert levels == ([level] if level else [])
    assert not check_jobs(large, ["8b"], [], on_cluster=True).findings


def test_a_run_checks_only_the_models_that_it_will_call(config, server):
    both = config({"done": served(server, api_key_env="UNSET_KEY"), "new": served(server)})
    assert check_jobs(both, ["new"], ["infer_served"], on_cluster=False).ok
    assert not check_jobs(both, ["done"], ["infer_served"], on_cluster=False).ok


def test_a_gated_model_is_weighed_before_its_licence_is_accepted(config, monkeypatch):
    hub_offers(monkeypatch, {"model.safetensors": 16 * 10**9}, gated)
    monkeypatch.setattr(machine.hardware, "gpu_megabytes", lambda: 0)
    monkeypatch.setattr(machine.hardware, "memory_megabytes", lambda: 8000)
    licence, memory = check_config(config({"m": {"id": "owner/gated"}})).findings
    assert "Accept its licence" in licence.message and "needs about 19 GB" in memory.message


def test_models_are_checked_even_if_the_questions_cannot_be_read(config, server, tmp_path):
    (tmp_path / "empty.csv").touch()
    keyless = {"m": served(server, api_key_env="UNSET_KEY")}
    report = check_config(config(keyless, dataset=str(tmp_path / "empty.csv")))
    assert set(found(report)) == {"dataset", "m"}


def test_a_retired_model_is_named_with_the_way_to_run_the_rest(config, server, monkeypatch):
    monkeypatch.setattr("medsens.models.openai.OPENAI_URL", server.url)
    monkeypatch.setenv("OPENAI_API_KEY", "sk-test")
    catalogue = {"a": served(server), "old": served(server, id="gpt-3.5-turbo-0125")}
    report = check_config(config(catalogue | {"b": served(server)}, curves={"models": ["old"]}))
    assert "may have been retired" in found(report)["old"]
    advice = "--config models=a,b` and take old out of curves.models"
    assert any(advice in note and "catalogue.old" in note for note in report.notes)


def test_a_gpu_that_torch_cannot_use_is_named_and_not_counted(config, tmp_path, monkeypatch):
    monkeypatch.setattr(machine.hardware, "gpu_megabytes", lambda: 0)
    monkeypatch.setattr(machine.shutil, "which", lambda name: name)
    monkeypatch.setattr(machine.hardware, "memory_megabytes", lambda: 8000)
    monkeypatch.setattr(machine.hardware, "gpu_problem", lambda: "The driver is too old.")
    small = str(tmp_path / "small")
    catalogue = {"auto": {"id": small}, "cpu": {"id": small, "device": "cpu"}}
    catalogue |= {"cuda": {"id": small, "device": "cuda"}}
    catalogue |= {"8b": {"id": checkpoint(tmp_path / "8b", 16_000)}}
    report = check_jobs(config(catalogue), list(catalogue), [], on_cluster=False)
    assert set(found(report)) == {"cuda", "8b"} and set(found(report, "warning")) == {"auto", "8b"}
    assert "driver is too old" in found(report)["cuda"] + found(report, "warning")["auto"]


def test_a_parser_that_does_not_load_is_a_problem_only_where_it_is_needed(config, server, tmp_path):
    (tmp_path / "parser").mkdir()
    (tmp_path / "parser" / "config.cfg").write_text("[nlp]\nlang = 7\n")
    perturb = {"parser": str(tmp_path / "parser")}
    assert set(found(check_config(config({"m": served(server)}, perturb=perturb)))) == {
        "perturb.parser"
    }
    perturb |= {"conditions": ["option_order"], "encoder": str(tmp_path / "absent")}
    assert check_config(config({"m": served(server)}, perturb=perturb, curves={"models": []})).ok


@pytest.mark.parametrize("kind", ["openai", "ollama"])
def test_a_server_that_is_gone_is_only_a_warning_if_its_replies_are_cached(config, kind):
    with MockOpenAI() as gone:
        url = gone.url if kind == "openai" else gone.root
        study = config({"m": served(gone, backend=kind, base_url=url)})
        with open_in_study(study, "m") as model:
            model.ask(standard_prompts(study, "m", load_dataset("bundled")[0][:1]))
    report = check_jobs(study, ["m"], [], on_cluster=False)
    assert report.ok and "cached replies" in found(report, "warning")["m"]


def test_a_recorded_file_must_answer_the_studys_own_prompts(config, tmp_path):
    file = tmp_path / "replies.jsonl"
    study = config({"taped": {"backend": "recorded", "id": str(file)}})
    file.write_text(json.dumps({"id": "17", "response": "A"}))
    assert "no reply to 10 of the 10" in found(check_config(study))["taped"]
    prompts = standard_prompts(study, "taped", load_dataset("bundled")[0])
    rows = [{"id": request_for(prompt)["id"], "response": "A"} for prompt in prompts]
    file.write_text("\n".join(map(json.dumps, rows)))
    assert check_config(study).ok


def test_a_probe_calls_each_model_once_and_shows_how_its_reply_was_read(config, server):
    says = {
        "fine": "\x1b[2J<think>A?</think>The answer is C.",
        "cut": completion("Let me see", "length"),
        "filtered": REFUSALS["gemini_safety"],
        "broken": error(500),
    }
    server.models, server.script = list(says), lambda number, body: says[body["model"]]
    study = config({name: served(server, id=name) for name in says})
    for calls in (4, 8):
        report = check_config(study, probe=True)
        assert server.calls == calls
    assert "The answer is C." in report.probes["fine"] and "Read as:  'C'" in report.probes["fine"]
    assert "cut off" in report.probes["cut"]
    assert list(found(report, "warning")) == ["cut", "filtered"]
    assert list(found(report)) == ["broken"]
    assert "\x1b" not in report.render() and "No model was called" not in report.render()


def test_the_command_probes_only_when_asked(config, server, tmp_path, capsys):
    file = tmp_path / "config.yaml"
    file.write_text(config({"m": served(server)}).model_dump_json(exclude_unset=True))
    assert (main(["check", "--configfile", str(file)]), server.calls) == (0, 0)
    assert (main(["check", "--probe", "--configfile", str(file)]), server.calls) == (0, 1)
    assert "Read as" in capsys.readouterr().out


def test_a_run_says_how_long_its_local_models_will_take(config, server, tmp_path):
    catalogue = {"here": {"id": str(tmp_path / "small")}, "there": served(server)}
    study = config(catalogue, questions=100, curves={"models": []})
    (note,) = check_jobs(study, ["here", "there"], [], on_cluster=False).notes
    assert "about 30 minutes" in note and "config/smoke.yaml" in note
    assert not check_jobs(study, ["there"], [], on_cluster=False).notes


def test_a_writers_and_a_judges_calls_are_counted(config, server):
    perturb = {"conditions": ["paraphrase", "translation"], "languages": ["Hindi", "Thai"]}
    perturb |= {"paraphraser": "writer", "judge": "judge", "candidates": 3}
    catalogue = dict.fromkeys(("m", "writer", "judge"), served(server))
    report = check_config(config(catalogue, models=["m"], perturb=perturb))
    calls = {cost.model: cost.calls for cost in report.costs}
    assert (calls["writer"], calls["judge"]) == (10 * (3 + 2), 100 + 10 * (3 + 2 * 2))


def test_a_grader_is_counted_only_for_free_text(config, server):
    catalogue = dict.fromkeys(("a", "b", "grader"), served(server))
    settings = {"models": ["a", "b"], "grader": "grader", "curves": {"models": []}}
    closed, opened = (
        check_config(config(catalogue, perturb={"conditions": [name]}, **settings)).costs
        for name in ("option_order", "open")
    )
    free_text = opened[0].calls - 10 * 2  # less the standard prompt and its repeat
    assert free_text > 0 and (closed[2].calls, opened[2].calls) == (0, 2 * free_text)


def test_the_plan_says_what_the_sample_can_show_and_what_medfuzz_attacks(config, server):
    study = config({"m": served(server)}, medfuzz={"enabled": True})
    assert "of 10 sampled questions" in check_jobs(study, [], ["attack"], False).notes[0]
    report = check_config(study)
    shown = " ".join([*report.notes, *found(report).values()])
    for part in ("With 10 questions", "of 10 sampled questions", "repair.budget"):
        assert part in shown


def test_supplied_files_are_held_against_the_questions(config, tmp_path):
    replies, wordings = tmp_path / "replies.csv", tmp_path / "wordings.csv"

    def check(replied, worded):
        replies.write_text(f"id,model,condition,response\n{replied},m,standard,A\n")
        wordings.write_text(f"id,condition,text\n{worded},lay,Which nerve is hurt?\n")
        files = {"replies": str(replies), "wordings": str(wordings), "questions": "all"}
        return check_config(planned(config({}, **files)))

    problems = found(check("q17", "q18"))
    assert "'q17'" in problems["replies"] and "'q18'" in problems["wordings"]
    report = check("bundled-001", "bundled-001")
    assert report.ok and ": 1 questions" in report.heading


def test_a_custom_function_that_cannot_be_imported_is_named(config, server):
    perturb = {"conditions": [], "custom": {"mine": {"function": "no_such_package:edit"}}}
    report = check_config(config({"m": served(server)}, perturb=perturb, curves={"models": []}))
    assert "cannot load no_such_package" in found(report)["mine"]


def test_the_time_counts_a_model_whose_size_the_listing_does_not_give(config, monkeypatch):
    hub_offers(monkeypatch, {"model.safetensors": None, "config.json": None}, sized)
    monkeypatch.setattr(backend, "estimate_calls", lambda spec, calls, megabytes: megabytes or None)
    study = config({"m": {"id": "owner/new"}})
    (note,) = check_jobs(study, ["m"], [], on_cluster=False).notes
    assert "about 20 minutes" in note and "1.2 GB" in note


def sized(url, **_):
    return SimpleNamespace(size=1200 * 10**6 if url.endswith("safetensors") else 9)


def test_the_login_node_fetches_the_weights_that_judge_claims(
    config, server, tmp_path, monkeypatch
):
    fetched = []
    monkeypatch.setattr(checks.hub, "locate", fetched.append)
    file = tmp_path / "q.jsonl"
    file.write_text(json.dumps({"question": "May I stop it?", "claims": ["Keep taking it."]}))
    for dataset in ("bundled", str(file)):
        study = config({"m": served(server)}, dataset=dataset, questions="all")
        assert check_jobs(study, [], ["score"], on_cluster=True).ok
    assert fetched == [study.grading.entailment_model]


def test_the_cost_is_given_before_any_call(config, server):
    price = {"input": 1000, "output": 2000}
    catalogue = dict.fromkeys(("m", "grader"), served(server, price=price))
    settings = {"models": ["m"], "grader": "grader", "curves": {"models": []}}
    settings |= {"perturb": {"conditions": ["open"]}, "budget": {"money": 2}}
    report = check_config(config(catalogue, **settings))
    assert [cost.task for cost in report.costs if cost.money] == ["the study", "grading"]
    read, calls = (sum(getattr(c, n) for c in report.costs) for n in ("prompt_tokens", "calls"))
    assert f"costing {read / 1000 + calls * 0.2:.2f}" in report.notes[0]
    assert "over `budget`" in report.notes[1] and server.calls == 0
    auto = check_config(config(catalogue, **settings, questions="auto"))
    assert re.search(r"from \d+ calls, costing .* first look, to \d+ calls", auto.notes[0])
    unpriced = check_config(config({"m": served(server)}, budget={"money": 2}))
    assert "without the `price` of m" in found(unpriced)["m"]


@pytest.mark.parametrize("path", ["data.text", "text"])
def test_a_probe_shows_what_was_sent_and_received_but_no_header(config, server, path):
    def service(_, headers, body):
        return Response(200, {"data": {"text": "Hard to say."}, "for": headers["X-Token"]})

    server.respond = service
    spec = {"backend": "http", "id": "ward", "base_url": server.root, "reply": path}
    spec |= {"request": {"q": "{{prompt}}"}, "headers": {"X-Token": "t0ken-of-the-ward"}}
    report = check_config(config({"m": spec}), probe=True)
    shown = report.probes["m"]
    assert f"POST {server.root}" in shown and '{"q": "' in shown and "x-token: [hidden]" in shown
    assert '200 {"data": {"text": "Hard to say."}' in shown and "t0ken" not in report.render()
    if path == "text":
        assert "matches nothing. The answer has text at data.text" in found(report)["m"]
    else:
        assert "unread" in shown and "`grader`" in shown and "m" in found(report, "warning")


def test_a_mistyped_group_is_found_before_any_call(config, server):
    study = config({"m": served(server)}, verdict={"by": ["wadr"]})
    for report in (check_config(study), check_jobs(study, ["m"], [], on_cluster=False)):
        assert "wadr" in found(report)["verdict.by"]
