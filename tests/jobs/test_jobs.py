import pytest

from medsens.config.home import PACKAGE, workflow_folder
from medsens.errors import MedsensError
from medsens.jobs.fingerprint import _digest, code_of, fingerprint
from medsens.jobs.logs import job_log


def folders_of(script):
    inside = (path for path in code_of(script) if path.is_relative_to(PACKAGE))
    return {path.relative_to(PACKAGE).parts[0] for path in inside}


def test_data_moves_one_way():
    assert not folders_of("perturb.py") & {"models", "scoring"}
    assert not folders_of("infer.py") & {"perturb", "scoring", "analysis", "report"}
    assert not folders_of("score.py") & {"perturb", "analysis", "report"}


def test_candidates_are_made_again_when_the_check_that_picks_their_sites_changes():
    assert "validate" in folders_of("perturb.py")


def test_a_rule_tracks_the_data_beside_its_code():
    data = {path for path in (PACKAGE / "lexicon" / "data").rglob("*") if path.is_file()}
    assert data and data <= code_of("build_lexicon.py")


def test_every_data_file_of_the_workflow_is_tracked():
    scripts = (workflow_folder() / "scripts").glob("*.py")
    tracked = set().union(*(code_of(script.name) for script in scripts))
    data = {path for path in PACKAGE.glob("**/data/**/*") if path.is_file()}
    assert {path.relative_to(PACKAGE).parts[0] for path in data - tracked} == {"repair"}


def test_a_fingerprint_follows_content_and_not_key_order(tmp_path):
    file = tmp_path / "lexicon.tsv"
    file.write_text("one")
    first = fingerprint("perturb.py", {"a": 1, "b": 2}, files=[file, "hpo"])
    file.write_text("one")
    assert fingerprint("perturb.py", {"b": 2, "a": 1}, files=[file, "hpo"]) == first
    assert fingerprint("perturb.py", {"b": 3, "a": 1}, files=[file, "hpo"]) != first
    file.write_text("two")
    assert fingerprint("perturb.py", {"a": 1, "b": 2}, files=[file, "hpo"]) != first


def test_the_log_holds_output_and_traceback(tmp_path):
    log = tmp_path / "job.log"
    with pytest.raises(ZeroDivisionError), job_log(log):
        print("started")
        print(1 / 0)
    assert log.read_text().startswith("started\nTraceback")


def test_a_users_fault_ends_the_job_with_its_message_alone(tmp_path):
    log = tmp_path / "job.log"
    with pytest.raises(SystemExit, match="Error: row 3 has no answer"), job_log(log):
        raise MedsensError("row 3 has no answer")
    assert "Traceback" in log.read_text()


def test_the_wording_of_an_error_decides_nothing_but_its_test_does(tmp_path):
    def digest(number, test, message):
        path = tmp_path / f"{number}.py"
        path.write_text(f"if {test}:\n    raise MedsensError({message})\nafter = 1\n")
        return _digest(path)

    first = digest(1, "a", '"Short."')
    assert digest(2, "a", '\n        "Much "\n        "longer."\n    ') == first
    assert digest(3, "b", '"Short."') != first
