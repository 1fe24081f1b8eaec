"""The settings of the transformers back end."""

from typing import Literal

from pydantic import JsonValue, PositiveInt

from medsens.models.base import BackendSpec


class LocalSpec(BackendSpec):
    IGNORED = ("headers", "price")

    kind: Literal["auto", "causal", "seq2seq", "encoder"] = "auto"
    dtype: Literal["auto", "float32", "bfloat16", "float16"] = "auto"
    quantisation: Literal["8bit", "4bit"] | None = None
    chat_template: str | None = None  # Jinja text, in place of the checkpoint's own
    template_args: dict[str, JsonValue] = {}  # for the chat template, such as enable_thinking
    lowercase: bool | None = None  # for a tokenizer that does not state its casing
    context_length: PositiveInt | None = None
    trust_remote_code: bool = False

    device: str = "auto"
    engine: Literal["auto", "transformers"] = "auto"  # "transformers" switches our decode loop off
    batch_size: PositiveInt | None = None
