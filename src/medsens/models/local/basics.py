"""What the back end and its runners share. It imports no model library."""

import json
from datetime import datetime
from typing import Any

from medsens.errors import MedsensError
from medsens.models.local.spec import LocalSpec
from medsens.runtime import hub

# What a chat template is told that today is. The real date would change a prompt every day.
TEMPLATE_DATE = datetime(2026, 1, 1)
OWN_LOOP_TYPES = ("llama", "mistral", "qwen2", "smollm3")
WIDTHS = {"float32": 4, "bfloat16": 2, "float16": 2, "8bit": 1, "4bit": 0.5}  # bytes of a weight


class Unanswerable(MedsensError):
    """A prompt that this model can never answer. It is counted apart, and the others are asked."""

    def __init__(self, reason: str, explanation: str) -> None:
        super().__init__(explanation)
        self.reason = reason


def read_config(spec: LocalSpec) -> dict[str, Any]:
    path = hub.locate(spec.id, spec.revision) / "config.json"
    try:
        return dict(json.loads(path.read_text(encoding="utf-8")))
    except (OSError, ValueError, TypeError) as error:
        raise MedsensError(
            f"{spec.id} has no readable config.json ({error}). Give the folder that "
            "transformers' save_pretrained wrote, or a Hub id."
        ) from error


def bytes_per_weight(spec: LocalSpec) -> float:
    """In the checkpoint's files. One that is not on disk is taken to have 16 bits."""
    config = read_config(spec) if hub.find(spec.id, spec.revision) else {"dtype": "bfloat16"}
    return WIDTHS.get(str(config.get("dtype") or config.get("torch_dtype")), 4)


def template_source(spec: LocalSpec) -> str:
    """The text in which the model's chat template lies, found without importing transformers."""
    folder = hub.locate(spec.id, spec.revision)
    files = [*folder.glob("chat_template.*"), *folder.glob("tokenizer_config.json")]
    return spec.chat_template or "".join(f.read_text("utf-8", "replace") for f in files)


def template_date(spec: LocalSpec) -> dict[str, str]:
    """The date as a part of the model's identity, where its template asks for one."""
    asks = "strftime_now" in template_source(spec)
    return {"template_date": TEMPLATE_DATE.date().isoformat()} if asks else {}


def is_out_of_memory(error: BaseException) -> bool:
    signs = ("out of memory", "can't allocate memory", "ALLOC_FAILED")  # GPU, CPU, cuBLAS
    return isinstance(error, MemoryError) or any(sign in str(error) for sign in signs)
