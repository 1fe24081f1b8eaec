"""medsens, with nothing kept from one run to the next, and the arithmetic that it cannot avoid."""

from itertools import pairwise
from os.path import commonprefix
from tempfile import TemporaryDirectory
from typing import Any

from bert_score.utils import sent_encode
from worker import serve, timed

from medsens.config import ModelSpec
from medsens.models import open_model
from medsens.records import Message, Prompt
from medsens.runtime.linear import matrix_peak
from medsens.scoring.bertscore import BertScore

WARM_UP = Prompt(
    id="warm-up",
    question_id="",
    messages=(Message(role="user", content="Hi"),),
    options={"A": "Yes", "B": "No"},
    max_new_tokens=1,
)


def generation(model: dict, prompts: list[dict]) -> dict[str, Any]:
    asked = [Prompt.model_validate(prompt) for prompt in prompts]
    spec = ModelSpec(id=model["folder"], dtype=model["dtype"], device=model["device"])
    with TemporaryDirectory() as cache, open_model(spec, cache) as cached:
        cached.ask([WARM_UP])  # loads the weights
        run = timed(lambda: [reply.model_dump() for reply in cached.ask(asked)])
        runner = cached.backend.runner
        return run | {"flops": _generator_flops(runner, asked, run["result"])}


def choice(model: dict, prompts: list[dict]) -> dict[str, Any]:
    return generation(model, [prompt | {"task": "choose"} for prompt in prompts])


def bertscore(model: dict, conditions: list[list[list[str]]]) -> dict[str, Any]:
    scorer = BertScore(model["folder"], model["layers"])
    scorer.f1([("Warm", "up")])
    pairs = [(candidate, reference) for pairs in conditions for candidate, reference in pairs]
    run = timed(lambda: scorer.f1(pairs))
    tokens = sum(len(sent_encode(scorer.tokenizer, text)) for text in set().union(*pairs))
    return run | {"flops": _bert_flops(scorer.config, tokens * scorer.layers)}


def peak(dtype: str, device: str) -> float:
    return matrix_peak(dtype, device, 2048 if device == "cpu" else 8192)


def _bert_flops(config: Any, token_layers: float) -> int:
    width, inner = config.hidden_size, config.intermediate_size
    return round(2 * token_layers * width * (4 * width + 2 * inner))


def _generator_flops(runner: Any, prompts: list[Prompt], replies: list[dict]) -> int:
    """A repeat shares no prefix with the prompt that it repeats."""
    repeats = {prompt.repeat for prompt in prompts}
    groups = [[runner.prepare(p).stem for p in prompts if p.repeat == one] for one in repeats]
    # A reply's first tokens are the answer prefix, which is counted as read.
    prefix = len(runner.chat.tokenizer.encode(prompts[0].answer_prefix, add_special_tokens=False))
    written = sum(max(0, reply["completion_tokens"] - prefix - 1) for reply in replies)
    heads = sum(max(1, reply["completion_tokens"]) for reply in replies)
    return llama_flops(runner.checkpoint.config, groups, written, heads)


def llama_flops(config: Any, groups: list[list[Any]], written: int, heads: int) -> int:
    """Of the linear layers alone, with a prefix that a group's sequences share read once."""
    read = 0
    for sequences in map(sorted, groups):
        read += sum(map(len, sequences)) - sum(len(commonprefix(p)) for p in pairwise(sequences))
    head = config.hidden_size * config.vocab_size
    return 2 * (_layer_weights(config) * (read + written) + head * heads)


def _layer_weights(config: Any) -> int:
    """Of a Llama-style model."""
    heads = config.num_attention_heads
    head_size = getattr(config, "head_dim", None) or config.hidden_size // heads
    attention = 2 * head_size * (heads + config.num_key_value_heads)
    per_layer = config.hidden_size * (attention + 3 * config.intermediate_size)
    return config.num_hidden_layers * per_layer


if __name__ == "__main__":
    serve(generation, choice, bertscore, peak)
