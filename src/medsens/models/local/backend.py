"""The transformers back end. torch is imported only when a reply has to be computed."""

import gc
import re
import sys
from collections.abc import Iterator, Sequence
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from medsens.config.models import ModelSpec
from medsens.errors import MedsensError
from medsens.models.base import Backend, refused
from medsens.models.local.basics import (
    Unanswerable,
    is_out_of_memory,
    read_config,
    template_date,
    template_source,
)
from medsens.models.local.estimate import estimate_calls
from medsens.models.local.machine import gpu_faults, memory_faults
from medsens.models.local.spec import LocalSpec
from medsens.records import Prompt, Reply
from medsens.runtime import hardware, hub
from medsens.seeds import seeded

if TYPE_CHECKING:
    from medsens.models.local.encoder import EncoderRunner
    from medsens.models.local.generator import GeneratorRunner

# Raise this when a change here alters what a model is shown, or how its options are scored.
RENDERING_VERSION = 2


class TransformersBackend(Backend):
    Spec = LocalSpec
    spec: LocalSpec
    in_job = True

    def __init__(self, spec: ModelSpec) -> None:
        super().__init__(spec)
        self.uses_gpu = self.spec.device != "cpu"

    def checkpoint(self) -> tuple[str, str | None]:
        return self.spec.id, self.spec.revision

    def files(self) -> list[Path]:
        folder = Path(self.spec.id).expanduser()
        return [folder / name for name in hub.files_in(folder)] if folder.is_dir() else []

    def probe(self) -> None:
        if self.spec.quantisation and not find_spec("bitsandbytes"):
            raise MedsensError("Quantisation needs bitsandbytes. Run `pip install bitsandbytes`.")

    def faults_here(self, megabytes: int | None) -> Iterator[MedsensError]:
        yield from gpu_faults(self.spec)
        if megabytes is not None:
            yield from memory_faults(self.spec, megabytes)

    def seconds_for(self, calls: int, megabytes: int | None) -> float | None:
        return estimate_calls(self.spec, calls, megabytes=megabytes)

    def facts(self) -> dict[str, Any]:
        return {"engine": getattr(vars(self).get("runner"), "engine_name", "")}

    def hardware(self) -> dict[str, Any]:
        return hardware.describe()

    def identity(self) -> dict[str, Any]:
        spec = self.spec
        return {
            "backend": "transformers",
            "rendering": RENDERING_VERSION,
            "revision": hub.revision_of(spec.id, spec.revision),  # covers its own chat template
            "dtype": self._dtype,
            **spec.model_dump(include={"kind", "quantisation", "chat_template", "lowercase"}),
            "trust_remote_code": spec.trust_remote_code,
            **({"template_args": spec.template_args} if spec.template_args else {}),
            **template_date(spec),
            # gpt-oss's earlier replies were all stopped before their answer.
            **({"channels": True} if read_config(spec).get("model_type") == "gpt_oss" else {}),
        }

    def complete(self, prompts: Sequence[Prompt]) -> Iterator[Reply]:
        jobs: dict[str, Any] = {}
        explanations: dict[str, str] = {}
        for prompt in prompts:
            try:
                jobs[prompt.id] = self.runner.prepare(prompt)
            except Unanswerable as error:
                explanations.setdefault(error.reason, str(error))
                yield refused(prompt, error.reason)
        for explanation in explanations.values():
            print(explanation, "Such prompts are counted apart.", file=sys.stderr)
        prompts = [prompt for prompt in prompts if prompt.id in jobs]
        for repeat in sorted({prompt.repeat for prompt in prompts}):
            self.runner.load()
            ids = [prompt.id for prompt in prompts if prompt.repeat == repeat]
            if repeat:
                seeded("repeat", repeat).shuffle(ids)
            yield from self._run({name: jobs[name] for name in ids}, repeat > 0)

    def mended(self, reply: Reply) -> Reply:
        """A stored reply, marked as a thought if it was cut off in one that the template opened."""
        tag = self._opened_thought if reply.finish_reason == "length" else ""
        if reply.text.startswith(tag):
            return reply
        return reply.model_copy(update={"text": tag + reply.text})

    @cached_property
    def _opened_thought(self) -> str:
        if not re.search("(?i)think|thought", template_source(self.spec)):  # spares an import
            return ""
        chat = getattr(self.runner, "chat", None)
        return chat.opened_thought if chat else ""

    def close(self) -> None:
        if self.__dict__.pop("runner", None):
            _release_memory()

    @cached_property
    def runner(self) -> "EncoderRunner | GeneratorRunner":
        from medsens.models.local.checkpoint import Checkpoint
        from medsens.models.local.encoder import EncoderRunner
        from medsens.models.local.generator import GeneratorRunner

        checkpoint = Checkpoint(self.spec, self._device, self._dtype)
        return (EncoderRunner if checkpoint.kind == "encoder" else GeneratorRunner)(checkpoint)

    def _run(self, waiting: dict[str, Any], is_repeat: bool) -> Iterator[Reply]:
        """Answer the jobs, with half the batch each time that memory runs out."""
        while waiting:
            size = self.runner.batch_size
            if is_repeat:  # a repeat measures what other neighbours and batch shapes change
                size = max(1, size * 3 // 4)
            try:
                for reply in self.runner.run(list(waiting.values()), size, in_order=is_repeat):
                    del waiting[reply.prompt_id]
                    yield reply
                return
            except (RuntimeError, MemoryError) as error:
                if not is_out_of_memory(error):
                    raise
            _release_memory()  # outside the handler, whose traceback holds the tensors
            size = min(size, len(waiting))
            if size == 1:
                raise MedsensError(
                    f"{self.spec.title} ran out of memory on {self._device} with one prompt at a "
                    "time. Set its quantisation or a 16-bit dtype, or give it more GPUs."
                )
            self.runner.batch_size = size // 2
            print(f"Out of memory; going on with batches of {size // 2}.", file=sys.stderr)

    @cached_property
    def _device(self) -> str:
        return hardware.choose_device(self.spec.device, bool(self.spec.resources.get("gpu")))

    @cached_property
    def _dtype(self) -> str:
        config = read_config(self.spec)
        stored = config.get("dtype") or config.get("torch_dtype")
        return hardware.choose_dtype(self.spec.dtype, self._device, stored)


def _release_memory() -> None:
    import torch

    gc.collect()
    torch.cuda.empty_cache()
