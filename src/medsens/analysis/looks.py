"""The looks of `questions: auto`, and each one's share of the error. A fixed sample is one look."""

from collections.abc import Sequence
from dataclasses import dataclass

# With the default margins, a model that never moves is cleared of flips at the first look, of a
# drop at the second and of harm at the third, each within 1.6 times the least fixed sample.
FIRST_LOOK = 46
LEAST_STEP = 1.25  # a look nearer than this to the file's end would only waste error
RESERVE = 0.04  # of the error, for a study that its budget stops between looks
SPENT_AT_A_LOOK = 0.3  # of the error that is left for clearing an effect
MOST_SPENT_AT_A_LOOK = 0.6


def looks(questions: int) -> list[int]:
    """The sizes of the sample at which a file of this many questions is judged."""
    doubled = (FIRST_LOOK * 2**step for step in range(questions.bit_length()))
    return [*(size for size in doubled if size * LEAST_STEP <= questions), questions]


@dataclass(frozen=True)
class Look:
    size: int
    earlier: tuple[int, ...] = ()  # the looks that spent from the same error
    last: bool = True  # of those that do
    accusing: float = 1  # its share of the error of a false "fragile"
    clearing: float = 1  # their share, together, of the error of a false "robust"

    def clearing_error(self, error: float, margin: float, sizes: Sequence[int]) -> float:
        """`sizes` are an effect's questions at each earlier look, and at this one.

        Nothing is spent on a look that is too small to clear even a model that never moves.
        """
        left, spent = error * self.clearing, 0.0
        for size in sizes:
            left -= spent
            least = 1.05 * (1 - margin) ** size
            spent = max(least, SPENT_AT_A_LOOK * left) * (least < MOST_SPENT_AT_A_LOOK * left)
        return left if self.last else spent


def looks_taken(questions: int, reached: int | None) -> list[Look]:
    """`reached` is how far `questions: auto` has come; None stands for a fixed sample."""
    if reached is None:
        return [Look(questions)]
    plan, shared = looks(questions), 1 - RESERVE
    taken = [
        Look(size, tuple(plan[:step]), size == questions, shared / len(plan), shared)
        for step, size in enumerate(plan)
        if size <= reached
    ]
    return taken if reached in plan else [*taken, Look(reached, (), True, RESERVE, RESERVE)]
