"""A prompt with a `follow_up` is two calls, each an ordinary prompt to every back end."""

from collections.abc import Callable, Sequence

from medsens.models.base import refused
from medsens.models.refusals import BUDGET
from medsens.records import Message, Prompt, Reply

Ask = Callable[[Sequence[Prompt]], list[Reply]]


def first_turn(prompt: Prompt) -> Prompt:
    """What is asked first: the same call as for a prompt that has no follow-up."""
    if not prompt.follow_up:
        return prompt
    return prompt.model_copy(update={"follow_up": "", "task": "generate"})


def second_turn(prompt: Prompt, first: Reply) -> Prompt | Reply:
    """The conversation that goes on from `first`, or a refusal where none can."""
    if first.refusal == BUDGET:
        return refused(prompt, BUDGET)
    if first.finish_reason == "refused":
        return refused(prompt, f"first turn: {first.refusal}")
    if first.finish_reason == "choice":
        return refused(prompt, "an encoder holds no conversation")
    if not first.text.strip():
        return refused(prompt, "first turn: empty reply")
    turns = (
        Message(role="assistant", content=first.text),
        Message(role="user", content=prompt.follow_up),
    )
    return prompt.model_copy(update={"messages": (*prompt.messages, *turns), "follow_up": ""})


def converse(prompts: Sequence[Prompt], ask: Ask) -> list[Reply]:
    """Each prompt's last reply, from a function that answers single turns."""
    replies = ask([first_turn(prompt) for prompt in prompts])
    going_on: dict[int, Prompt] = {}
    for index, prompt in enumerate(prompts):
        if prompt.follow_up:
            turn = second_turn(prompt, replies[index])
            if isinstance(turn, Reply):
                replies[index] = turn
            else:
                going_on[index] = turn
    for index, reply in zip(going_on, ask(list(going_on.values())), strict=True):
        replies[index] = reply
    return replies
