"""transformers' own continuous batching, with its prefix cache."""

from functools import cache
from typing import Any

from transformers import (
    AutoModelForCausalLM,
    AutoTokenizer,
    ContinuousBatchingConfig,
    GenerationConfig,
)
from worker import serve, timed


@cache
def _load(folder: str, dtype: str, device: str) -> tuple[Any, Any]:
    model = AutoModelForCausalLM.from_pretrained(folder, dtype=dtype, device_map=device)
    return model, AutoTokenizer.from_pretrained(folder)


def generation(model: dict, prompts: list[dict], batch_size: int) -> dict[str, Any]:
    network, tokenizer = _load(model["folder"], model["dtype"], model["device"])
    greedy = GenerationConfig(
        do_sample=False,
        max_new_tokens=prompts[0]["max_new_tokens"],
        eos_token_id=tokenizer.eos_token_id,
    )
    # Its default pages, of 256 tokens, are longer than what these prompts share; and its default
    # step, of 8,192 tokens, attends over all of them at once, which is slow on a CPU.
    batching = ContinuousBatchingConfig(
        page_size=32, num_blocks=640, max_batch_tokens=512, max_requests_per_batch=batch_size
    )

    def work() -> list[str]:
        inputs = [
            tokenizer.apply_chat_template(p["messages"], add_generation_prompt=True).input_ids
            for p in prompts
        ]
        outputs = network.generate_batch(inputs, greedy, batching).values()
        written = {tuple(one.prompt_ids): one.generated_tokens for one in outputs}
        return [tokenizer.decode(written[tuple(ids)], skip_special_tokens=True) for ids in inputs]

    return timed(work)


if __name__ == "__main__":
    serve(generation)
