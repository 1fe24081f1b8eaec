"""Similarity scores against bert-score and sentence-transformers called directly."""

import json
import os
import random
import sys
from importlib.machinery import ModuleSpec
from types import SimpleNamespace

import bert_score
import numpy as np
import pytest
from sentence_transformers import SentenceTransformer
from tiny_models import WORDS, save_bert

from medsens.config.scoring import ScoringSettings
from medsens.errors import MedsensError
from medsens.runtime import hub
from medsens.runtime.embeddings import pieces
from medsens.scoring import bertscore, similarity_cache
from medsens.scoring.similarity import Similarity
from medsens.scoring.similarity_cache import SimilarityCache


def settings_for(folder, **changes):
    names = {"bertscore_model": str(folder), "sentence_encoder": str(folder)}
    return ScoringSettings(**names | {"bertscore_layers": 2} | changes)


def texts(count, seed):
    draw = random.Random(seed)
    return [" ".join(draw.choices(WORDS, k=draw.randint(1, 30))) for _ in range(count)]


@pytest.fixture
def embedded(monkeypatch):
    """The length of each text that BERTScore's model has read."""
    lengths, encode = [], bertscore.utils.bert_encode

    def counting(model, ids, attention_mask, **options):
        lengths.extend(attention_mask.sum(1).tolist())
        return encode(model, ids, attention_mask, **options)

    monkeypatch.setattr(bertscore.utils, "bert_encode", counting)
    return lengths


@pytest.mark.slow
def test_the_default_models_equal_their_packages():
    gold = "Pancreas. Its beta cells secrete insulin, which lowers blood glucose."
    candidates = ["Pancreas", " the liver stores glycogen\n", "B", gold, "β-cells ≥ 5 µg </s> 🙂"]
    references = [gold, gold, "Liver", gold, "Beta cells"]
    settings = ScoringSettings()
    scores = Similarity(settings).score([*candidates, ""], [*references, gold])

    package = bert_score.BERTScorer(str(hub.locate(settings.bertscore_model)), num_layers=17)
    raw = package.score(candidates, references)[2].tolist()
    package._rescale_with_baseline = True  # a second scorer would load the model again
    package.baseline_path = f"{bert_score.__path__[0]}/rescale_baseline/en/roberta-large.tsv"
    rescaled = package.score(candidates, references)[2].tolist()
    encoder = SentenceTransformer(str(hub.locate(settings.sentence_encoder)))
    cosines = encoder.similarity_pairwise(encoder.encode(candidates), encoder.encode(references))

    expected = [*zip(raw, rescaled, cosines.tolist(), strict=True), (0, 0, 0)]
    assert np.array(scores) == pytest.approx(np.array(expected), abs=1e-4)
    assert rescaled[1] < raw[1] - 0.3


@pytest.mark.parametrize("window", [50, bertscore.WINDOW_TOKENS])
def test_each_text_is_embedded_once_in_a_studys_pattern(bert, embedded, monkeypatch, window):
    monkeypatch.setattr(bertscore, "WINDOW_TOKENS", window)
    gold, own, variants = texts(6, 0), texts(6, 1), [*texts(10, 2), "fever", "fever"]
    candidates, references = own + variants * 2, gold * 3 + own * 2
    scores = Similarity(settings_for(bert)).score(candidates, references)
    assert len(embedded) == len({*candidates, *references})

    package = bert_score.BERTScorer(str(bert), num_layers=2)
    package._tokenizer.model_max_length = 512  # unstated, it overflows
    expected = package.score(candidates, references, batch_size=1)[2].tolist()
    assert [score.bertscore for score in scores] == pytest.approx(expected, abs=1e-5)
    assert {score.bertscore_rescaled for score in scores} == {None}


@pytest.mark.parametrize("pair", [("", "rash"), ("rash", " \n"), ("", "")])
def test_an_empty_text_scores_0_and_loads_no_model(bert, embedded, pair):
    candidate, reference = pair
    assert Similarity(settings_for(bert)).score([candidate], [reference]) == [(0, None, 0)]
    assert Similarity(ScoringSettings()).score([candidate], [reference]) == [(0, 0, 0)]
    assert not embedded


def test_odd_texts_get_a_score(bert):
    odd = ["rash ?", "rash \ud83d", "\u200b", "[SEP]", "?" * 2000]
    scores = Similarity(settings_for(bert)).score(odd, ["rash"] * len(odd))
    assert scores[0] == scores[1]
    assert [score.bertscore for score in scores[2:4]] == [0, 0]
    assert scores[4].bertscore and scores[4].use


def test_the_end_of_a_long_text_counts(bert, embedded, tmp_path):
    start = "fever " * 600  # more than either encoder reads
    rash, pain = start + "rash " * 600, start + "pain " * 600
    same, other = Similarity(settings_for(bert), tmp_path).score([rash, pain], [rash, rash])
    assert (same.bertscore, same.use) == pytest.approx((1, 1), abs=1e-5)
    assert other.bertscore < 0.99 and other.use < 0.99
    assert sum(length - 2 for length in embedded) == 2400 and max(embedded) <= 512


@pytest.mark.parametrize("seed", range(20))
def test_pieces_fit_and_lose_no_word(seed):
    draw = random.Random(seed)
    text = " \n"[seed % 2].join(draw.choices([*WORDS, "x" * 9, "β-cell"], k=draw.randint(1, 400)))
    limit = draw.randint(20, 200)
    parts = pieces(text, len, limit)
    assert " ".join(parts).split() == text.split() and max(map(len, parts)) <= limit


def test_another_models_job_reuses_scores(bert, embedded, tmp_path):
    def score(candidates, cache=tmp_path, folder=bert, **changes):
        embedded.clear()
        return Similarity(settings_for(folder, **changes), cache).score(candidates, texts(4, 0))

    first = score(texts(4, 1))
    assert score(texts(4, 1)) == first and not embedded
    assert score(texts(4, 1), bertscore_layers=1) != first and len(embedded) == 8


def test_new_weights_in_the_same_folder_are_not_given_old_scores(tmp_path):
    settings = settings_for(save_bert(tmp_path / "model"))
    [before] = Similarity(settings, tmp_path).score(["fever"], ["acute rash"])
    save_bert(tmp_path / "model", cased=True)
    [after] = Similarity(settings, tmp_path).score(["fever"], ["acute rash"])
    assert after.bertscore != pytest.approx(before.bertscore, abs=1e-3)


@pytest.mark.parametrize(
    "damage",
    [
        lambda own: own[: len(own) * 9 // 10],
        lambda own: own[:-6] + bytes([own[-6] ^ 1]) + own[-5:],
    ],
    ids=["cut short", "a byte changed"],
)
def test_a_damaged_cache_only_costs_time(bert, embedded, tmp_path, damage):
    first = Similarity(settings_for(bert), tmp_path).score(texts(3, 1), texts(3, 0))
    (path,) = tmp_path.glob("similarity-v2/*/*")
    path.write_bytes(damage(path.read_bytes()))
    assert Similarity(settings_for(bert), tmp_path).score(texts(3, 1), texts(3, 0)) == first
    assert len(embedded) == 12


def test_a_cache_that_cannot_be_written_only_costs_time(bert, tmp_path):
    (tmp_path / "file").touch()
    expected = Similarity(settings_for(bert)).score(["rash"], ["pain"])
    assert Similarity(settings_for(bert), tmp_path / "file").score(["rash"], ["pain"]) == expected


def test_the_cache_stays_within_its_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(similarity_cache, "MAX_BYTES", 200)
    cache = SimilarityCache(tmp_path)
    for text in "abcde":
        cache.save_scores({(text, text): (1, None, 1)})
    for path in tmp_path.iterdir():
        os.utime(path, (0, 0))
    cache.save_scores({("a", "b c"): (0.5, None, 0.25)})
    again = SimilarityCache(tmp_path)
    assert len([*tmp_path.iterdir()]) == 2
    assert list(again.scores(("a", "b c"))) == [0.5, None, 0.25]
    assert again.scores(("b c", "a")) is again.scores(("a b", "c")) is None


def test_a_path_with_t5_in_it_is_not_loaded_as_t5(bert, tmp_path):
    moved = Similarity(settings_for(save_bert(tmp_path / "mnt5"))).score(["rash"], ["pain"])
    assert moved == Similarity(settings_for(bert)).score(["rash"], ["pain"])


@pytest.mark.parametrize("layers, message", [(None, "recommends no layer"), (3, "between 0 and 2")])
def test_a_wrong_layer_is_refused(bert, layers, message):
    with pytest.raises(MedsensError, match=f"{message}.*bertscore_layers"):
        Similarity(settings_for(bert, bertscore_layers=layers)).score(["rash"], ["pain"])


@pytest.mark.parametrize("lost", ["vocab.txt", "config.json", "pytorch_model.bin"])
def test_a_scorer_with_a_file_missing_is_refused(bert, tmp_path, lost):
    (save_bert(tmp_path) / lost).unlink()
    with pytest.raises(MedsensError, match="bert-score cannot use"):
        Similarity(settings_for(bert, bertscore_model=str(tmp_path))).score(["rash"], ["pain"])


def install(monkeypatch, name, **contents):
    module = SimpleNamespace(__spec__=ModuleSpec(name, None), **contents)
    monkeypatch.setitem(sys.modules, name, module)


def test_googles_encoder_in_a_folder_needs_tensorflow_alone(bert, tmp_path, monkeypatch):
    (tmp_path / "saved_model.pb").touch()
    (weights := tmp_path / "variables" / "variables.data").parent.mkdir()
    settings = settings_for(bert, sentence_encoder=str(tmp_path))
    assert settings.hub_models() == [str(bert)]
    monkeypatch.setitem(sys.modules, "tensorflow", None)
    with pytest.raises(MedsensError, match="`pip install tensorflow`"):
        Similarity(settings)

    def load(name):
        vectors = {"rash": [3, 4], "pain": json.loads(weights.read_text())}
        return lambda batch: [vectors[text] for text in batch]

    install(monkeypatch, "tensorflow", saved_model=SimpleNamespace(load=load))
    for vector, cosine in (("[2, 0]", 0.6), ("[0, 2]", 0.8)):  # new weights get new scores
        weights.write_text(vector)
        [score] = Similarity(settings, tmp_path / "cache").score(["rash"], ["pain"])
        assert score.use == pytest.approx(cosine)


def test_googles_encoder_by_address_needs_an_older_setuptools(bert, monkeypatch):
    settings = settings_for(bert, sentence_encoder="https://tfhub.dev/google/use/5")
    install(monkeypatch, "tensorflow")
    install(monkeypatch, "tensorflow_hub", load=lambda name: lambda batch: [[3, 4], [2, 0]])
    monkeypatch.setitem(sys.modules, "pkg_resources", None)
    with pytest.raises(MedsensError, match="needs pkg_resources.*setuptools<82"):
        Similarity(settings)
    install(monkeypatch, "pkg_resources")
    assert Similarity(settings).score(["rash"], ["pain"])[0].use == pytest.approx(0.6)
