"""Generators against transformers run one prompt at a time. These use a GPU if there is one."""

import json
from collections import Counter
from functools import cache

import pytest
import torch
from tiny_models import ENDS, WORDS, ask, make_prompts, open_local, save_causal
from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer

from medsens.errors import MedsensError
from medsens.models.local.fast import continuous, prefill, rows
from medsens.records import Message
from medsens.runtime.linear import HalfLinear, has_half_kernel

NUMBERS = [str(number) for number in range(1, 11)]
ROMAN = ["I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X"]


@cache
class Plain:
    """One for each folder. It remembers its results, since many tests ask the same prompts."""

    def __init__(self, folder):
        self.generate, self.probs = cache(self.generate), cache(self.probs)
        self.tokenizer = AutoTokenizer.from_pretrained(folder)
        self.model = AutoModelForCausalLM.from_pretrained(folder, dtype="float32")

    def tokens(self, prompt, then=""):
        turns = [message.model_dump() for message in prompt.messages]
        text = self.tokenizer.apply_chat_template(turns, add_generation_prompt=True, tokenize=False)
        return self.tokenizer.encode(text + then, add_special_tokens=False)

    def written(self, prompt, ends=ENDS):
        return self.generate(tuple(self.tokens(prompt)), prompt.max_new_tokens, *ends)

    def generate(self, ids, limit, *ends):
        options = {"do_sample": False, "eos_token_id": list(ends), "pad_token_id": 0}
        output = self.model.generate(torch.tensor([ids]), max_new_tokens=limit, **options)
        return output[0, len(ids) :].tolist()

    def text(self, tokens):
        return self.tokenizer.decode(tokens, skip_special_tokens=True).strip()

    @torch.no_grad()
    def probs(self, ids):
        return self.model(torch.tensor([ids])).logits[0].double().softmax(-1)

    def chance(self, prompt, label):
        start = len(self.tokens(prompt, prompt.answer_prefix))
        ids = self.tokens(prompt, prompt.answer_prefix + label)
        return (
            self.probs(tuple(ids[:-1]))[range(start - 1, len(ids) - 1), ids[start:]].prod().item()
        )

    def option_probs(self, prompt):
        """A label counts when no other label, one character longer, continues it."""
        chances = {label: self.chance(prompt, label) for label in prompt.options}
        own = {
            label: chance - sum(p for other, p in chances.items() if other[:-1] == label)
            for label, chance in chances.items()
        }
        return {label: chance / sum(own.values()) for label, chance in own.items()}


def assert_as_plain(folder, prompts, replies):
    plain = Plain(folder)
    for prompt, reply in zip(prompts, replies, strict=True):
        written = plain.written(prompt)
        assert (reply.text, reply.completion_tokens) == (plain.text(written), len(written))
        assert reply.finish_reason == ("stop" if written[-1] in ENDS else "length")
        assert reply.prompt_tokens == len(plain.tokens(prompt))
        expected = pytest.approx(plain.option_probs(prompt), abs=1e-4) if prompt.options else None
        assert reply.option_probs == expected


LONG_ROPE = {
    **{"rope_type": "longrope", "rope_theta": 500.0, "original_max_position_embeddings": 160},
    **{"factor": 3.2, "short_factor": [1.0] * 8, "long_factor": [4.0] * 8},
}
LLAMA3_ROPE = {
    **{"rope_type": "llama3", "rope_theta": 500.0, "factor": 8.0, "low_freq_factor": 1.0},
    **{"high_freq_factor": 4.0, "original_max_position_embeddings": 64},
}


@pytest.mark.parametrize(
    "family, settings, engine",
    [
        ("Llama", {}, "ContinuousEngine"),
        ("Llama", {"rope_parameters": LLAMA3_ROPE, "num_key_value_heads": 4}, "ContinuousEngine"),
        ("Llama", {"attention_bias": True, "mlp_bias": True, "head_dim": 8}, "ContinuousEngine"),
        ("Qwen2", {}, "ContinuousEngine"),
        ("Mistral", {"sliding_window": None}, "ContinuousEngine"),
        ("SmolLM3", {"no_rope_layer_interval": 2, "pad_token_id": 0}, "ContinuousEngine"),
        ("Llama", {"attention_chunk_size": 16}, "StockEngine"),
        ("Llama", {"rope_parameters": LONG_ROPE}, "StockEngine"),
        ("Mistral", {"sliding_window": 16}, "StockEngine"),
        ("GPT2", {}, "StockEngine"),
    ],
)
def test_greedy_replies_equal_plain_generate(tmp_path, family, settings, engine):
    backend = open_local(save_causal(tmp_path, family, **settings), batch_size=4)
    prompts = make_prompts(9)
    replies = ask(backend, prompts)
    assert type(backend.runner.engine).__name__ == engine
    assert len({reply.completion_tokens for reply in replies}) > 1
    assert_as_plain(tmp_path, prompts, replies)


def test_a_model_that_is_not_causal_writes_as_under_generate(tmp_path):
    folder, prompts = save_causal(tmp_path, is_causal=False), make_prompts(6, labels="")
    assert_as_plain(folder, prompts, ask(open_local(folder), prompts))


def test_a_template_gets_one_date_and_the_models_arguments(llama):
    template = "{{ strftime_now('%d %B %Y') }} {{ mood }} {{ messages[-1].content }}"
    backend = open_local(llama, chat_template=template, template_args={"mood": "calm"})
    chat = backend.runner.chat
    shown = chat.tokenizer.decode(chat.job(make_prompts(1)[0]).tokens, skip_special_tokens=True)
    assert shown.startswith("01 January 2026 calm ")
    assert backend.identity()["template_date"] == "2026-01-01"
    assert "template_date" not in open_local(llama).identity()


@pytest.mark.parametrize("model", ["llama", "gpt2"])
def test_mixed_prompts_in_one_call(request, model):
    folder = request.getfixturevalue(model)
    kinds = [{"max_new_tokens": 1}, {"labels": ""}, {"labels": NUMBERS}, {"answer_prefix": ""}]
    kinds += [{"repeat": 1}, {"max_new_tokens": 40}, {"labels": ROMAN}]
    prompts = [p for kind in kinds for p in make_prompts(2, **kind)]
    prompts.append(prompts[0].model_copy(update={"messages": prompts[0].messages[1:]}))
    prompts = [p.model_copy(update={"id": str(index)}) for index, p in enumerate(prompts)]
    assert_as_plain(folder, prompts, ask(open_local(folder, batch_size=3), prompts))


@pytest.mark.parametrize("model", ["llama", "gpt2"])
@pytest.mark.parametrize("right", [0, 2, 5])
def test_a_reply_that_begins_with_some_of_the_answer_prefix(request, model, right):
    folder = request.getfixturevalue(model)
    plain = Plain(folder)
    starts = {p.id: (p, plain.written(p)[:6]) for p in make_prompts(6)}
    prompt, start = next((p, s) for p, s in starts.values() if len(s) == 6 and min(s) > 4)
    prefix = plain.tokenizer.decode(start[:right]) + "~" * (5 - right)
    prompts = [prompt.model_copy(update={"answer_prefix": prefix})]
    assert_as_plain(folder, prompts, ask(open_local(folder), prompts))


@pytest.mark.parametrize("batch_size, block", [(3, 7), (64, 1024)])
def test_replies_do_not_depend_on_how_queries_fall_into_blocks(
    llama, monkeypatch, batch_size, block
):
    monkeypatch.setattr(prefill, "token_budget", lambda device: block * prefill._BLOCKS)
    prompts = make_prompts(14, NUMBERS)
    assert_as_plain(llama, prompts, ask(open_local(llama, batch_size=batch_size), prompts))


def test_rows_keep_to_the_memory_budget_when_replies_run_long(llama, monkeypatch):
    monkeypatch.setattr(continuous, "affordable_pages", lambda model: 11)
    monkeypatch.setattr(continuous, "_USUAL_REPLY", 1)
    could_step, can_step = [], rows.Rows.can_step
    monkeypatch.setattr(
        rows.Rows, "can_step", lambda self: could_step.append(can_step(self)) or could_step[-1]
    )
    backend, plain, prompts = open_local(llama), Plain(llama), make_prompts(4, max_new_tokens=100)
    backend.runner.chat.end_tokens = {0}  # which it never writes
    expected = [plain.text(plain.written(prompt, [0])) for prompt in prompts]
    assert [reply.text for reply in ask(backend, prompts)] == expected
    assert not all(could_step)


def test_the_loop_can_be_switched_off(llama):
    backend, prompts = open_local(llama, engine="transformers"), make_prompts(4)
    assert_as_plain(llama, prompts, ask(backend, prompts))
    assert type(backend.runner.engine).__name__ == "StockEngine"
    assert backend.identity() == open_local(llama).identity()


@pytest.mark.skipif(not has_half_kernel(), reason="needs an x86 CPU")
@pytest.mark.parametrize("stored, tied", [(torch.bfloat16, True), (torch.float16, False)])
def test_weights_stay_in_16_bits_and_give_float32s_replies(tmp_path, stored, tied):
    save_causal(tmp_path, attention_bias=True, tie_word_embeddings=tied)
    AutoModelForCausalLM.from_pretrained(tmp_path, dtype=stored).save_pretrained(tmp_path)
    backend, prompts = open_local(tmp_path, device="cpu"), make_prompts(6)
    assert_as_plain(tmp_path, prompts, ask(backend, prompts))
    assert isinstance(backend.runner.engine.model.layers[0].down, HalfLinear)


@pytest.mark.skipif(not has_half_kernel(), reason="needs an x86 CPU")
@pytest.mark.parametrize("largest", [1e-6, 1.0, 1e9])
def test_bfloat16_weights_far_outside_float16s_range_are_exact(largest):
    torch.manual_seed(0)
    sizes = torch.logspace(0, -9, 64) * largest
    weight = ((torch.rand(32, 64) + 1) * torch.randn(32, 64).sign() * sizes).bfloat16()
    assert torch.equal(HalfLinear(weight, None)(torch.eye(64)), weight.float().T)
    weight[0, 0] = torch.inf
    assert HalfLinear(weight, None)(torch.eye(64)).isnan().all()


@pytest.mark.skipif(not has_half_kernel(), reason="needs an x86 CPU")
@pytest.mark.parametrize("outputs", [4096, 4097, 9001])
def test_a_wide_layer_gives_its_outputs_in_order(outputs):
    torch.manual_seed(0)
    weight, bias = torch.randn(outputs, 8).bfloat16(), torch.randn(outputs).bfloat16()
    x = torch.randn(3, 8)
    expected = x @ weight.float().T + bias
    assert torch.allclose(HalfLinear(weight, bias)(x), expected, atol=1e-5)


@pytest.mark.parametrize("examples", [3, 11])
def test_each_worked_example_is_read_once(llama, monkeypatch, examples):
    prompts = []
    for number, prompt in enumerate(make_prompts(2 * examples + 1, max_new_tokens=8)):
        which = number % examples if number else examples  # the first has one of its own
        shown = Message(role="user", content=f"{which}~" + "example " * (2 + which % 3))
        turns = (prompt.messages[0], shown, Message(role="assistant", content="A"))
        prompts.append(prompt.model_copy(update={"messages": (*turns, prompt.messages[1])}))
    backend = open_local(llama, batch_size=4)
    passes = count_tokens_read(backend, monkeypatch)
    assert_as_plain(llama, prompts, ask(backend, prompts))
    read = "".join(backend.runner.chat.tokenizer.decode(tokens) for tokens in passes)
    assert read.count("~example ") == examples + 1


def count_tokens_read(backend, monkeypatch):
    backend.runner.load()
    model, passes = backend.runner.engine.model, []
    logits = model.logits
    monkeypatch.setattr(model, "logits", lambda t, *rest: passes.append(t) or logits(t, *rest))
    return passes


def test_choices_reuse_a_prefix_from_an_earlier_call(llama, monkeypatch):
    backend, plain = open_local(llama), Plain(llama)
    passes = count_tokens_read(backend, monkeypatch)
    first, second = make_prompts(2, task="choose")
    system, user = first.messages
    longer = user.model_copy(update={"content": user.content + " and gout"})
    for prompt in (first, second, first.model_copy(update={"messages": (system, longer)})):
        [reply] = ask(backend, [prompt])
        expected = plain.option_probs(prompt)
        assert reply.option_probs == pytest.approx(expected, abs=1e-4)
        assert (reply.text, reply.finish_reason) == (max(expected, key=expected.get), "choice")
    assert len(passes[-1]) == len(' and gout[assistant]{"answer": "') + 1


def test_a_repeat_is_batched_differently(llama, monkeypatch):
    backend = open_local(llama, batch_size=4)
    passes = count_tokens_read(backend, monkeypatch)
    replies = ask(backend, make_prompts(12))
    shapes = [len(tokens) for tokens in passes]
    passes.clear()
    again = ask(backend, make_prompts(12, repeat=1))
    assert [len(tokens) for tokens in passes][:3] != shapes[:3]
    assert [reply.text for reply in again] == [reply.text for reply in replies]


@pytest.mark.parametrize("wrong_from", [None, 0, 3])
def test_a_repeat_checks_the_earlier_reply_and_never_copies_it(llama, monkeypatch, wrong_from):
    backend, prompts = open_local(llama), make_prompts(6)
    passes = count_tokens_read(backend, monkeypatch)
    ask(backend, prompts)
    if wrong_from is not None:
        earlier = backend.runner.engine._written
        earlier.update({key: (*reply[:wrong_from], 7, 7, 7) for key, reply in earlier.items()})
    passes.clear()
    repeats = make_prompts(6, repeat=1)
    assert_as_plain(llama, repeats, ask(backend, repeats))
    assert "You answer questions." in backend.runner.chat.tokenizer.decode(passes[0])
    assert (len(passes) <= 3) == (wrong_from is None)


@pytest.mark.parametrize("model", ["llama", "gpt2", "t5"])
def test_sampling_depends_on_the_seed_and_not_on_the_batch(request, model):
    folder = request.getfixturevalue(model)
    prompts = make_prompts(4, temperature=1.0, max_new_tokens=8)
    texts = [reply.text for reply in ask(open_local(folder), prompts)]
    alone = open_local(folder, batch_size=1)
    assert [ask(alone, [prompt])[0].text for prompt in prompts] == texts
    reseeded = [prompt.model_copy(update={"seed": 1}) for prompt in prompts]
    assert [reply.text for reply in ask(alone, reseeded)] != texts


def test_samples_follow_the_tempered_distribution(llama):
    job = open_local(llama).runner.prepare(make_prompts(1, temperature=0.5)[0])
    logits, drawn = torch.tensor([0.5, 0.3, 0.2]).log(), Counter()
    for seed in range(2000):
        job.prompt = job.prompt.model_copy(update={"seed": seed})
        drawn[job.with_noise(logits).argmax().item()] += 1 / 2000
    assert [drawn[n] for n in range(3)] == pytest.approx([25 / 38, 9 / 38, 4 / 38], abs=0.03)


def test_a_checkpoints_sampling_defaults_are_ignored(gpt2, tmp_path):
    defaults = {"do_sample": True, "temperature": 2.0, "repetition_penalty": 3.0, "num_beams": 2}
    (save_causal(tmp_path, "GPT2") / "generation_config.json").write_text(json.dumps(defaults))
    prompts = make_prompts(4)
    assert_as_plain(gpt2, prompts, ask(open_local(tmp_path), prompts))


@torch.no_grad()
@pytest.mark.parametrize("labels", ["abcd", ["11", "22", "23"]])
def test_seq2seq_equals_plain_generate_and_scores_the_first_tokens(t5, labels):
    tokenizer = AutoTokenizer.from_pretrained(t5)
    model = AutoModelForSeq2SeqLM.from_pretrained(t5)
    prompts = make_prompts(6, labels, max_new_tokens=8)
    replies = ask(open_local(t5, batch_size=4), prompts)
    assert len({reply.text for reply in replies}) > 1
    for prompt, reply in zip(prompts, replies, strict=True):
        inputs = tokenizer("\n\n".join(m.content for m in prompt.messages), return_tensors="pt")
        written = model.generate(**inputs, max_new_tokens=8, eos_token_id=ENDS)[0]
        assert reply.text == tokenizer.decode(written, skip_special_tokens=True).strip()
        targets = [torch.tensor([tokenizer.encode(label)[:-1]]) for label in labels]
        scores = torch.stack([-model(**inputs, labels=t).loss * t.numel() for t in targets])
        expected = scores.softmax(0).tolist()
        assert list(reply.option_probs.values()) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("model", ["llama", "gpt2", "t5", "bert"])
@pytest.mark.parametrize("dtype", ["bfloat16", "float16"])
def test_16_bit_probabilities_stay_near_float32(request, model, dtype):
    folder, prompts = request.getfixturevalue(model), make_prompts(4, max_new_tokens=4)
    exact = ask(open_local(folder), prompts)
    for reply, expected in zip(ask(open_local(folder, dtype=dtype), prompts), exact, strict=True):
        assert reply.option_probs == pytest.approx(expected.option_probs, abs=0.08)
        assert reply.option_probs != expected.option_probs


@pytest.mark.parametrize("model", ["llama", "gpt2", "t5", "bert"])
def test_option_logits_are_not_rounded_to_bfloat16(request, model):
    options = {"options": dict(zip("abcd", WORDS, strict=False))}  # one token each
    prompts = [p.model_copy(update=options) for p in make_prompts(6, task="choose")]
    replies = ask(open_local(request.getfixturevalue(model), dtype="bfloat16"), prompts)
    logits = torch.tensor([list(reply.option_probs.values()) for reply in replies]).double().log()
    # Two bfloat16 numbers of size 1/32 or more differ by a whole number of 1/4096ths.
    steps = logits.diff() * 4096
    assert (steps - steps.round()).abs().median() > 0.05


@pytest.mark.parametrize("fits", [2, 0])
def test_out_of_memory_halves_the_batch_and_loses_nothing(llama, monkeypatch, fits):
    step = rows.Rows.step

    def limited(self, tokens):
        if len(tokens) > fits:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return step(self, tokens)

    monkeypatch.setattr(rows.Rows, "step", limited)
    monkeypatch.setattr("gc.collect", lambda: 0)  # it would take most of the test
    backend, prompts = open_local(llama, batch_size=8), make_prompts(9)
    if fits:
        assert_as_plain(llama, prompts, ask(backend, prompts))
        assert backend.runner.batch_size == 2
    else:
        with pytest.raises(MedsensError, match="one prompt at a time"):
            ask(backend, prompts)


@pytest.mark.parametrize("family", ["Llama", "GPT2"])
@pytest.mark.parametrize("fields", [{"task": "choose"}, {"labels": ""}])
def test_scores_that_are_not_numbers_are_an_error(tmp_path, family, fields):
    model = AutoModelForCausalLM.from_pretrained(save_causal(tmp_path / "sound", family))
    model.lm_head.weight.data[7] = torch.nan
    model.save_pretrained(save_causal(tmp_path / "broken", family))
    with pytest.raises(MedsensError, match="q0 are not numbers"):
        ask(open_local(tmp_path / "broken"), make_prompts(1, **fields))
