import sys

import pytest
import spacy

from medsens.errors import MedsensError
from medsens.runtime import parser
from medsens.runtime.parser import ensure_parser, load_parser


def test_a_broken_install_is_never_found_and_the_next_installer_is_tried(tmp_path, monkeypatch):
    name = "en_core_web_lg"
    script = (
        f"import pathlib, sys; (p := pathlib.Path(sys.argv[2], 'lib/{name}/{name}-3'))"
        ".mkdir(parents=True); (p / 'config.cfg').write_text(sys.argv[1])\n"
        "sys.exit('no network' if sys.argv[1] == 'broken' else 0)"
    )
    commands = [[sys.executable, "-c", script, "broken"]]
    monkeypatch.setenv("MEDSENS_HOME", str(tmp_path))
    monkeypatch.setattr(parser, "_installers", lambda name: commands)
    monkeypatch.setattr(parser.importlib.util, "find_spec", lambda name: None)
    with pytest.raises(MedsensError, match="(?s)not installed.*no network"):
        ensure_parser(name)
    assert parser.find_parser(name) is None
    commands.append([sys.executable, "-c", script, "whole"])
    assert (ensure_parser(name) / "config.cfg").read_text() == "whole"


def test_a_pipeline_that_quotes_its_booleans_loads(tmp_path):
    for path in ensure_parser().iterdir():
        (tmp_path / path.name).symlink_to(path)
    config = tmp_path / "config.cfg"
    text = config.read_text().replace("static_vectors = false", 'static_vectors = "False"')
    config.unlink()
    config.write_text(text)
    with pytest.raises(ValueError, match="include_static_vectors"):
        spacy.load(tmp_path)
    doc = load_parser(str(tmp_path))("She takes insulin.")
    assert [token.dep_ for token in doc] == ["nsubj", "ROOT", "dobj", "punct"]


@pytest.mark.parametrize("lost, message", [(None, "does not parse"), ("meta.json", "cannot load")])
def test_an_unfit_pipeline_is_refused_with_the_cause(tmp_path, lost, message):
    spacy.blank("en").to_disk(tmp_path)
    if lost:
        (tmp_path / lost).unlink()
    with pytest.raises(MedsensError, match=message):
        load_parser(str(tmp_path))
