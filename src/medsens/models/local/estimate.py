"""About how long a local model will take on this CPU, where nearly all time is matrix products."""

from medsens.models.local.basics import OWN_LOOP_TYPES, bytes_per_weight, read_config
from medsens.models.local.spec import LocalSpec
from medsens.runtime import hardware, hub

# Tokens: a prompt's own; the system prompt and the instruction; a worked example; a reply.
_OWN, _OPENING, _EXAMPLE, _REPLY = 50, 60, 90, 40
_SHARE_OF_PEAK = 0.7
_START_UP, _LOADING_PER_WEIGHT = 10, 1.5e-8  # seconds
_ENCODER_BODY = 0.75  # an encoder's embeddings, which take no products, are a quarter of it
_ENCODER_PASSES = 3  # one for each length that its options have


def estimate_calls(spec: LocalSpec, calls: int, megabytes: int | None = None) -> float | None:
    """Seconds. A checkpoint that is not on disk is taken for a 16-bit Llama of `megabytes`.

    None without that size, and on a GPU, where no speed has been measured.
    """
    if not calls:
        return 0.0
    folder = hub.find(spec.id, spec.revision)
    if not (folder or megabytes) or hardware.choose_device(spec.device) != "cpu":
        return None
    config = read_config(spec) if folder else {"model_type": "llama"}
    size = hub.weight_bytes(folder) if folder else (megabytes or 0) * 10**6
    weights = size / bytes_per_weight(spec)
    whole_prompt = _OWN + _OPENING + _EXAMPLE * spec.examples
    if spec.kind == "encoder" or "bert" in config.get("model_type", "bert"):
        tokens = (_OWN + _OPENING) * _ENCODER_PASSES * _ENCODER_BODY
    elif config.get("is_encoder_decoder"):  # a token passes through half of it
        tokens = whole_prompt / 2 + _REPLY
    elif config["model_type"] in OWN_LOOP_TYPES and spec.engine == "auto":
        tokens = _OWN + _REPLY
    else:  # `generate` writes at about half the rate
        tokens = whole_prompt + 2 * _REPLY
    from medsens.runtime.linear import matrix_peak

    rate = _SHARE_OF_PEAK * matrix_peak(hardware.choose_dtype(spec.dtype, "cpu"), "cpu", 1024)
    return _START_UP + weights * _LOADING_PER_WEIGHT + 2 * weights * tokens * calls / rate
