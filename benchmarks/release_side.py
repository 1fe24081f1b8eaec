"""Work that runs under today's medsens and under the earlier release alike."""

from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from worker import serve, timed

from medsens.config import ModelSpec
from medsens.config.load import load_config
from medsens.models import open_model
from medsens.questions import load_dataset
from medsens.records import Message, Prompt, Question

WARM_UP = Prompt(
    id="warm-up",
    question_id="",
    messages=(Message(role="user", content="Hi"),),
    options={"A": "Yes", "B": "No"},
    max_new_tokens=1,
)


def answers(folder: str, prompts: list[dict]) -> dict[str, Any]:
    asked = [Prompt.model_validate(prompt) for prompt in prompts]
    with TemporaryDirectory() as cache, open_model(ModelSpec(id=folder), cache) as cached:
        cached.ask([WARM_UP])  # loads the weights
        return timed(lambda: [reply.model_dump() for reply in cached.ask(asked)])


def read(path: str) -> dict[str, Any]:
    return timed(lambda: len(load_dataset(path)[0]))


def levels(lexicon: str, stems: list[str], others: list[str]) -> dict[str, Any]:
    """Plan, build and check the stems' levels, once the `others` have loaded the tools."""
    from medsens.lexicon import Lexicon

    settings = {"perturb": {"scope": ["question"], "conditions": []}}
    config = load_config(overrides=settings | {"curves": {"questions": "all"}})
    is_package = find_spec("medsens.conditions").submodule_search_locations
    make = _todays_levels if is_package else _earlier_levels
    build = make(config, Lexicon.read(Path(lexicon)))
    questions = [
        Question(id=str(at), question=stem, options={"A": "Yes", "B": "No"}, answer="A")
        for at, stem in enumerate([*others, *stems])
    ]
    build(questions[: len(others)])
    del questions[: len(others)]
    return timed(lambda: sum(v.condition == "levels" and v.selected for v in build(questions)))


def _todays_levels(config: Any, lexicon: Any) -> Any:
    from medsens.conditions.select import propose_all, select_variants
    from medsens.conditions.tools import Tools

    tools = Tools(config, lambda: lexicon)

    def build(questions: list[Question]) -> Any:
        tools.sample = questions
        return select_variants(*propose_all(tools), tools)

    return build


def _earlier_levels(config: Any, lexicon: Any) -> Any:
    from medsens.perturb.candidates import Proposer
    from medsens.validate.select import select_variants

    from medsens.validate import Validator

    proposer = Proposer(lexicon, config.perturb, config.instruction, config.seed)
    rest = (Validator(lexicon, config.perturb.parser), config.perturb, config.instruction, False)
    return lambda asked: select_variants(asked, [], map(proposer.plan_levels, asked), *rest)


if __name__ == "__main__":
    serve(answers, read, levels)
