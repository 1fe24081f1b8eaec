"""One study of every kind of served model, the back end that docs/models.md shows among them."""

import json
import re
import zipfile

from mock_openai import MockOpenAI, Response
from workflow_helpers import LIGHT, ROOT, jobs_in, medsens, read_jsonl, run_snakemake

TOKEN, TYPED = "wd-7Hq2Lm94XbT0", "typed-in-4Rr81Kp"
ANSWER = '{"answer": "B"}'


def test_a_study_keeps_its_budget_and_its_secrets_and_follows_each_change(server, tmp_path):
    page = (ROOT / "docs" / "models.md").read_text("utf-8")
    code = re.search(r"## A back end of your own.*?```python\n(.*?)```", page, re.DOTALL)[1]
    assert len(code.splitlines()) < 30
    (tmp_path / "hospital").mkdir()
    (tmp_path / "hospital" / "ward.py").write_text(code)
    (tmp_path / "chain.py").write_text(f"def answer(messages):\n    return {ANSWER!r}\n")
    seen, on_disk = [], []

    def holders():
        files = (path for path in tmp_path.rglob("*") if path.is_file())
        found = re.compile(f"{TOKEN}|{TYPED}".encode())
        return {path.name for path in files if found.search(path.read_bytes())} - {"overrides.yaml"}

    def service(path, headers, body):
        seen.append((headers["Authorization"], headers["X-Site-Key"], body.get("site")))
        if not on_disk:  # while Snakemake's script, with its params, is on disk
            on_disk.append(holders())
        return Response(200, {"text": ANSWER, "truncated": False})

    with MockOpenAI() as ward:
        ward.respond = service
        web = {"base_url": ward.root, "concurrency": 1, "price": {"input": 1, "output": 2}}
        web["headers"] = {"Authorization": "Bearer ${WARD_TOKEN}", "X-Site-Key": TYPED}
        catalogue = {
            "web": web | {"backend": "http", "request": {"q": "{{prompt}}"}, "reply": "text"},
            "own": web | {"backend": "hospital.ward:Ward", "id": "ward-1", "site": "north"},
            "chain": {"backend": "python", "id": "chain.py:answer"},
            "pulled": {"backend": "ollama", "id": "mock", "base_url": server.root},
        }
        config = LIGHT | {"questions": 4, "models": list(catalogue), "catalogue": catalogue}
        study = tmp_path / "results" / "smoke"

        def run(*args, calls):
            limited, env = config | {"budget": {"calls": calls}}, {"WARD_TOKEN": TOKEN}
            return run_snakemake(tmp_path, *args, config=limited, env=env).stdout

        def replies():
            return [
                r for n in catalogue for r in read_jsonl(study / "models" / n / "replies.jsonl")
            ]

        def spent():
            return sum(
                m["calls"]
                for m in json.loads((study / "manifest.json").read_text())["spent"].values()
            )

        output = run(calls=5)
        assert spent() == 5 == sum(reply["refusal"] != "budget spent" for reply in replies())
        assert "budget" in output and (study / "report.html").is_file()
        output += run("--verbose", calls=1000)
        assert spent() == len(replies()) and not any(reply["refusal"] for reply in replies())

    assert on_disk[0] == set()
    assert set(seen) == {(f"Bearer {TOKEN}", TYPED, site) for site in (None, "north")}
    medsens(tmp_path, "archive", "--config", "study=smoke", "--", "study.zip")
    with zipfile.ZipFile(tmp_path / "study.zip") as archive:
        archive.extractall(tmp_path / "unpacked")
    assert not holders() and TOKEN not in output and TYPED not in output

    def asked_again():
        jobs = jobs_in(run("--dry-run", calls=1000))
        return {job.partition(":")[2] for job in jobs if job.startswith("infer")}

    assert asked_again() == set()
    server.digest = "2" * 64
    (tmp_path / "chain.py").write_text("def answer(messages):\n    return 'A'\n")
    assert asked_again() == {"pulled", "chain"}
