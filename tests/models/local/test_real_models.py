"""Each loading path of the paper's models, on a small published model of the same make."""

import json

import pytest
import torch
from safetensors.torch import load_file
from tiny_models import ask, open_local
from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer

from medsens.answers.prompt import ANSWER_PREFIX, opening_messages, render
from medsens.config import ModelSpec
from medsens.records import Message, Prompt
from medsens.runtime import hub

pytestmark = pytest.mark.slow

SMOLLM = "HuggingFaceTB/SmolLM2-135M-Instruct"
OPTIONS = {"A": "Rome", "B": "Paris", "C": "Buenos Aires"}


def prompts_for(examples):
    opening = opening_messages(ModelSpec(id="any", examples=examples), "Reply in JSON.")
    return [
        Prompt(
            id=stem,
            question_id=stem,
            messages=(*opening, Message(role="user", content=render("Reply.", stem, OPTIONS))),
            options=OPTIONS,
            answer_prefix=ANSWER_PREFIX,
            max_new_tokens=10,
        )
        for stem in ("What is the capital of France?", "Which city is the capital of Italy?")
    ]


def linked(name, folder, *files):
    for file in files:
        (folder / file).symlink_to((hub.locate(name) / file).resolve())
    return folder


@torch.no_grad()
def test_a_chat_model_equals_plain_generate():
    folder, prompts = hub.locate(SMOLLM), prompts_for(examples=1)
    tokenizer = AutoTokenizer.from_pretrained(folder)
    model = AutoModelForCausalLM.from_pretrained(folder, dtype="float32")
    for prompt, reply in zip(prompts, ask(open_local(folder), prompts), strict=True):
        turns = [message.model_dump() for message in prompt.messages]
        text = tokenizer.apply_chat_template(turns, add_generation_prompt=True, tokenize=False)
        inputs = tokenizer(text, return_tensors="pt")
        written = model.generate(**inputs, max_new_tokens=10)[0, inputs.input_ids.shape[1] :]
        assert reply.text == tokenizer.decode(written, skip_special_tokens=True).strip()
        logits = model(**tokenizer(text + ANSWER_PREFIX, return_tensors="pt")).logits[0, -1]
        expected = logits[tokenizer.convert_tokens_to_ids(list(OPTIONS))].softmax(0).tolist()
        assert list(reply.option_probs.values()) == pytest.approx(expected, abs=1e-4)


def test_a_chat_model_without_its_template_still_follows_the_example(tmp_path):
    linked(SMOLLM, tmp_path, "config.json", "model.safetensors", "tokenizer.json")
    settings = json.loads((hub.locate(SMOLLM) / "tokenizer_config.json").read_text())
    del settings["chat_template"]
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(settings))
    backend = open_local(tmp_path)
    [reply] = ask(backend, prompts_for(examples=1)[:1])
    assert backend.runner.chat.stop_text and reply.text.startswith(ANSWER_PREFIX)


@torch.no_grad()
def test_a_seq2seq_model_equals_plain_generate():
    folder, prompts = hub.locate("google/flan-t5-base"), prompts_for(examples=0)
    tokenizer = AutoTokenizer.from_pretrained(folder)
    model = AutoModelForSeq2SeqLM.from_pretrained(folder)
    for prompt, reply in zip(prompts, ask(open_local(folder), prompts), strict=True):
        inputs = tokenizer("\n\n".join(m.content for m in prompt.messages), return_tensors="pt")
        written = model.generate(**inputs, max_new_tokens=10)[0]
        assert reply.text == tokenizer.decode(written, skip_special_tokens=True).strip()
        assert reply.text[0] == max(reply.option_probs, key=reply.option_probs.get)


def test_a_bert_with_bin_weights_and_a_bare_vocabulary(tmp_path):
    name, prompts = "google-bert/bert-base-uncased", prompts_for(examples=0)
    linked(name, tmp_path, "config.json", "vocab.txt")
    torch.save(load_file(hub.locate(name) / "model.safetensors"), tmp_path / "pytorch_model.bin")
    backend = open_local(tmp_path)
    replies = ask(backend, prompts)
    (tmp_path / "pytorch_model.bin").unlink()
    assert backend.runner.has_head and replies == ask(open_local(name), prompts)


def test_an_encoder_without_a_head_chooses_by_meaning():
    turn = Message(role="user", content="Which organ pumps blood?")
    options = {"A": "Bicycle", "B": "The heart", "C": "Tuesday"}
    prompt = Prompt(id="p", question_id="q", messages=(turn,), options=options)
    backend = open_local("sentence-transformers/all-MiniLM-L6-v2")
    assert ask(backend, [prompt])[0].text == "The heart" and not backend.runner.has_head
