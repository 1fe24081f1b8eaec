"""Downloads, against a small Hub on loopback and an empty cache."""

import hashlib
import json
import os
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

from medsens.errors import MedsensError
from medsens.runtime import hub

COMMIT = "a" * 40
NEEDED = {"config.json": b"{}", "tokenizer.json": b"[]", "model.safetensors": b"weights"}
SPARE = {"pytorch_model.bin": b"copy", "onnx/model.onnx": b"onnx", "README.md": b"about"}


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        server, path = self.server, self.path.partition("?")[0]
        server.asked.append(path)
        status, body, headers = 200, b"", {"X-Repo-Commit": server.commit}
        if refusal := next((r for part, r in server.refusals.items() if part in path), None):
            status, headers["X-Error-Code"] = refusal
            if server.relents:
                server.refusals.clear()
        elif "/tree/" in path:
            listing = [{"type": "file", "path": n, "size": len(c)} for n, c in server.files.items()]
            body = json.dumps([entry | {"oid": "0"} for entry in listing]).encode()
        elif file := re.search("/resolve/[^/]+/(.*)", path):
            body = server.files[file[1]]
            headers["ETag"] = hashlib.sha1(body).hexdigest()
        else:
            body = json.dumps({"id": "lab/model", "sha": server.commit}).encode()
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.files, server.commit, server.refusals, server.asked = NEEDED | SPARE, COMMIT, {}, []
        server.relents = False
        monkeypatch.setattr(hub._fetch.retry, "sleep", lambda seconds: None)
        address = f"http://127.0.0.1:{server.server_port}"
        settings = {
            "ENDPOINT": address,
            "HUGGINGFACE_CO_URL_TEMPLATE": address + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HUB_CACHE": str(tmp_path / "cache"),
            "HF_HUB_OFFLINE": False,
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
            "HF_HUB_DISABLE_TELEMETRY": True,
        }
        for name, value in settings.items():
            monkeypatch.setattr(constants, name, value)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_only_what_loading_reads_is_fetched_and_only_once(server):
    assert hub.find("lab/model") is None and not server.asked
    folder = hub.locate("lab/model")
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == NEEDED
    server.asked.clear()
    server.commit = "b" * 40  # a newer upload must not change a study half-way
    assert (hub.locate("lab/model"), hub.revision_of("lab/model")) == (folder, COMMIT)
    assert not server.asked


@pytest.mark.parametrize("lost", ["model.safetensors", "chat_template.jinja"])
def test_a_broken_download_is_never_used_and_is_finished_later(server, lost):
    server.files["chat_template.jinja"] = b"template"
    server.refusals[lost] = (400, "")
    with pytest.raises(MedsensError, match="not fully in the Hugging Face cache"):
        hub.locate("lab/model")
    assert hub.find("lab/model") is None
    server.refusals.clear()
    assert (hub.locate("lab/model") / lost).read_bytes() == server.files[lost]


@pytest.mark.parametrize("where", ["/resolve/" + COMMIT + "/model.safetensors", "/tree/"])
def test_a_passing_404_is_tried_again(server, where):
    server.refusals[where], server.relents = (404, ""), True
    assert (hub.locate("lab/model") / "model.safetensors").read_bytes() == b"weights"


def test_a_lasting_404_names_its_file_and_not_the_network(server):
    server.refusals["model.safetensors"] = (404, "")
    with pytest.raises(MedsensError, match="lists its model.safetensors, but answers HTTP 404"):
        hub.locate("lab/model")


@pytest.mark.parametrize(
    "where, status, code, message",
    [
        ("/resolve/", 403, "GatedRepo", "is gated. Accept its licence"),
        ("/", 404, "RepoNotFound", "Check the spelling"),
        ("/", 404, "RevisionNotFound", "no revision 'v2'"),
    ],
)
def test_a_refusal_is_explained(server, where, status, code, message):
    server.refusals[where] = (status, code)
    with pytest.raises(MedsensError, match=message):
        hub.locate("lab/model", "v2")


@pytest.mark.parametrize("shard", ["model.safetensors-00001-of-00001.safetensors", "a.safetensors"])
def test_the_weights_that_an_index_names_are_fetched(server, shard):
    index = json.dumps({"weight_map": {"embedding": shard}}).encode()
    server.files |= {"model.safetensors.index.json": index, shard: b"shard"}
    del server.files["model.safetensors"]
    assert (hub.locate("lab/model") / shard).read_bytes() == b"shard"
    assert hub.find("lab/model")


def test_offline_mode_is_named(server, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(MedsensError, match="HF_HUB_OFFLINE is set"):
        hub.locate("lab/model")
    assert not server.asked


def test_a_repository_of_another_format_is_refused(server):
    server.files = {"config.json": b"{}", "model-q4.gguf": b"weights"}
    with pytest.raises(MedsensError, match="not a whole transformers checkpoint"):
        hub.locate("lab/model")


@pytest.mark.parametrize("name", ["./gone", "a/b/c", "lab/two words", "lab/a--b", "lab/model."])
def test_a_name_that_is_neither_folder_nor_id_is_refused_at_once(server, name):
    with pytest.raises(MedsensError, match="neither a folder"):
        hub.locate(name)
    assert not server.asked


def test_needed_files():
    shards = [f"pytorch_model-0000{n}-of-00002.bin" for n in (1, 2)]
    needed = [*shards, "pytorch_model.bin.index.json", "vocab.txt", "sparse_weight.pt"]
    needed += ["1_Pooling/config.json", "2_Dense/model.safetensors"]
    spare = ["sparse_encoder.pk", "tf_model.h5", "original/tokenizer.model", "train.py"]
    spare += ["2_Dense/pytorch_model.bin", "training_args.bin"]
    assert hub.needed_files(needed + spare) == sorted(needed)


def test_a_folders_revision_follows_its_content(tmp_path, monkeypatch):
    monkeypatch.setenv("MEDSENS_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(hub, "_REMEMBER_DIGEST_FROM", 0)
    for name, content in NEEDED.items():
        (tmp_path / name).write_bytes(content)
    first, weights = hub.revision_of(str(tmp_path)), tmp_path / "model.safetensors"
    (tmp_path / "README.md").write_text("notes")
    os.utime(weights, ns=(1, 1))
    assert hub.revision_of(str(tmp_path)) == first
    (tmp_path / "new").write_bytes(b"WEIGHTS")  # as `cp -p` leaves it: the same size and date
    os.utime(tmp_path / "new", ns=(1, 1))
    (tmp_path / "new").replace(weights)
    assert hub.revision_of(str(tmp_path)) != first
