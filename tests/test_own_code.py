import sys

import pytest

from medsens.errors import MedsensError
from medsens.own_code import load, source_files


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def written(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)

    return written


def test_a_file_brings_what_it_imports_and_nothing_else(write, tmp_path):
    used = {
        "own/edit.py": "import json, ward_words\ndef f():\n    from ward.parts import late\n",
        "own/ward_words.py": "import edit",
        "ward/__init__.py": "",
        "ward/parts/late.py": "from . import near\nfrom ..far import thing",
        "ward/parts/near.py": "",
        "ward/far.py": "def broken(:",
    }
    write(used | {"ward/unused.py": "", "own/unused.py": ""})
    assert source_files("own/edit.py:f") == sorted(tmp_path / name for name in used)


def test_a_module_is_listed_without_being_run(write, tmp_path):
    write({"kit/__init__.py": "raise SystemExit", "kit/a.py": "import kit.b", "kit/b.py": ""})
    assert [path.name for path in source_files("kit.a:f")] == ["__init__.py", "a.py", "b.py"]
    assert source_files("no_such_package.edits:f") == source_files("missing.py:f") == []


def test_an_installed_library_is_not_followed(write):
    write({"uses.py": "import scipy"})
    assert len(source_files("uses.py:f")) == 2


def test_a_file_can_import_its_neighbour(write):
    write(
        {"own/one.py": "from own_neighbour import two", "own/own_neighbour.py": "two = lambda: 2"}
    )
    assert load("own/one.py:two", "key")() == 2
    with pytest.raises(MedsensError, match="key: own/one.py has no function or class named three"):
        load("own/one.py:three", "key")
