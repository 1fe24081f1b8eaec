"""Our loop and `generate` on the same random weights, which are drawn anew for each run."""

import gc
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import torch
from medsens_side import llama_flops, peak
from transformers import AutoModelForCausalLM, LlamaConfig
from worker import serve, timed

from medsens.models.local.chat import Job
from medsens.models.local.fast.continuous import ContinuousEngine
from medsens.models.local.fast.llama import Llama
from medsens.records import Message, Prompt

_OPENING_STARTS = 8  # tokens that tell two openings apart


def _model(sizes: dict, dtype: str, device: str) -> Any:
    gc.collect()
    torch.cuda.empty_cache()
    torch.manual_seed(0)
    with torch.device(device):
        config = LlamaConfig(**sizes, bos_token_id=None, eos_token_id=None)
        return AutoModelForCausalLM.from_config(config, dtype=dtype).eval()


@torch.inference_mode()
def own_loop(prompts: list[list[int]], reply: int, **shape: Any) -> dict[str, Any]:
    model = _model(**shape)
    llama = Llama(model, model.dtype)
    never_ends: Any = SimpleNamespace(is_done=lambda job: len(job.written) >= job.limit)

    def work(asked: list[list[int]]) -> list[list[int]]:
        jobs = [Job(_prompt(tokens), tuple(tokens), reply) for tokens in asked]
        engine = ContinuousEngine(llama, never_ends)
        list(engine.run(jobs, engine.batch_size, False))
        return [job.written for job in jobs]

    flops = llama_flops(model.config, [prompts], (reply - 1) * len(prompts), reply * len(prompts))
    return _measured(work, prompts) | {"flops": flops}


@torch.inference_mode()
def generate(prompts: list[list[int]], reply: int, size: int, **shape: Any) -> dict[str, Any]:
    model = _model(**shape)

    def work(asked: list[list[int]]) -> list[list[int]]:
        options = {"max_new_tokens": reply, "do_sample": False, "pad_token_id": 0}
        written = []
        for ids in torch.tensor(asked, device=model.device).split(size):
            output = model.generate(ids, attention_mask=torch.ones_like(ids), **options)
            written += output[:, -reply:].tolist()
        return written

    try:
        return _measured(work, prompts)
    except torch.OutOfMemoryError:  # the search for the best batch ends here
        return {"seconds": 1e9}


def _measured(work: Callable[[list], list], prompts: list[list[int]]) -> dict[str, Any]:
    """On a GPU, the memory is the GPU's."""
    work(prompts[:2])
    if not torch.cuda.is_initialized():
        return timed(lambda: work(prompts))
    torch.cuda.reset_peak_memory_stats()
    return timed(lambda: work(prompts)) | {"peak_gb": torch.cuda.max_memory_allocated() / 1e9}


def _prompt(tokens: list[int]) -> Prompt:
    """The loop finds a common opening by its turns."""
    turns = [Message(role="user", content=text) for text in (str(tokens[:_OPENING_STARTS]), "")]
    return Prompt(id="", question_id="", messages=tuple(turns), temperature=0)


if __name__ == "__main__":
    serve(own_loop, generate, peak)
