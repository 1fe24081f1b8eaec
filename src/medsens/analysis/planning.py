"""What a planned sample can show, and how it is judged, in words."""

import numpy as np

from medsens.analysis.bounds import ERROR, Sampled
from medsens.analysis.looks import Look, looks
from medsens.analysis.trial import Stakes
from medsens.analysis.verdict import MOST_QUESTIONS, questions_needed
from medsens.config import Config

NOISE = 0.1  # the share of answers that move, half each way, in the worked case
TESTS_PER_CONDITION = 6  # two effects, with families and groups beside them


def planned_power(config: Config, questions: int) -> str:
    """A few sentences for a sample of this size. They assume one variant a question, so err low."""
    settings, alpha = config.verdict, Stakes(config, Look(questions)).alpha / TESTS_PER_CONDITION
    margin, proven = min(settings.margin, settings.flip_margin), "no drop can reliably be proven"
    for drop in range(90, 0, -1):
        if -100 * _sample(NOISE / 2, NOISE / 2 + drop / 100, questions).limit(alpha) > margin:
            proven = f"a drop of {drop} points is proven 4 times in 5"
    too_few = 100 * _sample(0, 0, questions).limit(ERROR) >= margin
    sizes = ", ".join(f"{size:,}" for size in looks(questions))
    return (
        f"It is judged after {sizes} questions, until it settles. "
        * (config.questions == "auto")
        + f"With {questions:,} questions, {proven}, if {NOISE:.0%} of answers move by chance. "
        f"To be shown robust, a model that never changes its answer needs {_clearing(margin, 0)} "
        f"questions{'; this sample is too small for that' * too_few}. One whose answers move that "
        f"much needs about {_clearing(settings.margin, NOISE)}. Where an error can be dangerous, "
        f"even the first needs {_clearing(settings.harm_margin, 0)}. A condition that reaches "
        "fewer questions shows less."
    )


def _sample(rising: float, falling: float, size: float) -> Sampled:
    shares = np.array([falling, 1 - rising - falling, rising])
    return Sampled(np.array([-1.0, 0, 1]), shares, 1).foreseen(size)


def _clearing(margin: float, noise: float) -> str:
    def inside(size: float) -> bool:
        return 100 * _sample(noise / 2, noise / 2, size).limit(ERROR) < margin

    return f"{size:,}" if (size := questions_needed(inside, 1)) else f"over {MOST_QUESTIONS:,}"


def verdict_method(config: Config) -> str:
    """For a paper's methods."""
    settings = config.verdict
    looked = " The sample was doubled until each row settled, with both errors shared among looks."
    return (
        "Each effect was paired by question: the drop in accuracy, the changes of answer beyond "
        "those of an unperturbed repeat, and the added dangerous errors, with margins of "
        f"{settings.margin:g}, {settings.flip_margin:g} and {settings.harm_margin:g} points. A "
        "model was fragile where an effect's lower bound was beyond its margin (for dangerous "
        f"errors, beyond zero), with an error of {config.report.alpha:g} shared by Bonferroni's "
        "method among its conditions, families, groups and effects. It was robust where every "
        "one-sided 95% upper bound was inside its margin and no family or group was suspect. "
        "Bounds came from a Bayesian bootstrap with one added question at the worst value, and had "
        "to hold with unread replies left out and counted as the worst answer, and with and "
        f"without correction for a grader's error.{looked * (config.questions == 'auto')}"
    )
