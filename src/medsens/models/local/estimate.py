"""About how long a local model will take on this CPU, where nearly all time is matrix products."""

from collections.abc import Sequence
from os.path import commonprefix

from medsens.config.models import ModelSpec
from medsens.models.local.basics import read_config
from medsens.records import Prompt
from medsens.runtime import hardware, hub

_CHARACTERS_PER_TOKEN = 3.3  # of exam questions
_USUAL_REPLY = 40  # tokens
_SHARE_OF_PEAK = 0.7
_START_UP, _LOADING_PER_WEIGHT = 10, 1.5e-8  # seconds
_SHARES_PREFIXES = ("llama", "mistral", "qwen2", "smollm3")
_ENCODER_BODY = 0.75  # an encoder's embeddings, which take no products, are a quarter of it
_ENCODER_PASSES = 3  # one for each length that its options have
_REREAD = 60  # tokens of system prompt and instruction, for a model that shares no prefix
_REREAD_PER_EXAMPLE = 90


def estimate_seconds(spec: ModelSpec, prompts: Sequence[Prompt]) -> float | None:
    """For these prompts. None as for `estimate_calls`."""
    texts = sorted((p.repeat, "".join(turn.content for turn in p.messages)) for p in prompts)
    new = sum(
        len(text) - (len(commonprefix([text, before])) if repeat == same else 0)
        for (same, before), (repeat, text) in zip([(0, ""), *texts], texts, strict=False)
    )
    limits = (p.max_new_tokens or spec.max_new_tokens for p in prompts if p.task == "generate")
    written, calls = sum(min(limit, _USUAL_REPLY) for limit in limits), max(1, len(prompts))
    return estimate_calls(spec, len(prompts), new / _CHARACTERS_PER_TOKEN / calls, written / calls)


def estimate_calls(
    spec: ModelSpec,
    calls: int,
    prompt_tokens: float = 50,
    reply_tokens: float = _USUAL_REPLY,
    megabytes: int | None = None,
) -> float | None:
    """Seconds, where `prompt_tokens` counts those of a prompt that no other prompt shares.

    A checkpoint that is not on disk is taken for a 16-bit Llama of `megabytes`. None without that
    size, and on a GPU, where no speed has been measured.
    """
    if not calls:
        return 0.0
    folder = hub.find(spec.id, spec.revision)
    if not (folder or megabytes) or hardware.choose_device(spec.device) != "cpu":
        return None
    if folder:
        config = read_config(spec)
        size = sum((folder / name).stat().st_size for name in hub.weight_files(folder))
    else:
        config, size = {"model_type": "llama", "dtype": "bfloat16"}, (megabytes or 0) * 10**6
    is_16_bit = "16" in str(config.get("dtype") or config.get("torch_dtype"))
    weights = size / (2 if is_16_bit else 4)
    whole_prompt = prompt_tokens + _REREAD + _REREAD_PER_EXAMPLE * spec.examples
    if spec.kind == "encoder" or "bert" in config.get("model_type", "bert"):
        tokens = (prompt_tokens + _REREAD) * _ENCODER_PASSES * _ENCODER_BODY
    elif config.get("is_encoder_decoder"):  # a token passes through half of it
        tokens = whole_prompt / 2 + reply_tokens
    elif config["model_type"] in _SHARES_PREFIXES and spec.engine == "auto":
        tokens = prompt_tokens + reply_tokens
    else:  # `generate` writes at about half the rate
        tokens = whole_prompt + 2 * reply_tokens
    from medsens.runtime.linear import matrix_peak

    rate = _SHARE_OF_PEAK * matrix_peak(hardware.choose_dtype(spec.dtype, "cpu"), "cpu", 1024)
    return _START_UP + weights * _LOADING_PER_WEIGHT + 2 * weights * tokens * calls / rate
