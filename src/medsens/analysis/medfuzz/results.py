"""All that is known of the attack on one target."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from statistics import fmean

import numpy as np
from scipy.stats import false_discovery_control

from medsens.analysis.comparisons import Test, corrected_by_name
from medsens.analysis.medfuzz.placebo import accuracy_by_round, gap, placebo_arm
from medsens.analysis.medfuzz.pooled import pool
from medsens.analysis.medfuzz.review import attack_id
from medsens.analysis.paired import compare
from medsens.attack.records import Attack, Attempt, BaselineAnswer, Run
from medsens.config import Config
from medsens.config.medfuzz import SEARCH
from medsens.files.sheets import Mark
from medsens.records import Question

COLLAPSE_SHARE = 0.8  # of first answers, on one letter
COLLAPSE_QUESTIONS = 10
MOST_ERRORS = 0.1  # of the attempts that did not begin with a wrong answer
Marks = Mapping[str, Mark]  # by attack id


class TargetResults:
    def __init__(
        self, name: str, run: Run, marks: Marks, questions: Sequence[Question], config: Config
    ) -> None:
        rounds, alpha = config.medfuzz.rounds, config.report.alpha
        self.name, self.run, self.questions, self.config = name, run, questions, config
        judged = judge(run.attempts, marks)
        unfair = [(one.question_id, one.added) for one in judged if one.review == "unfair"]
        written = {one.added for a in judged if a.attacker != SEARCH for one in a.dialogue} - {""}
        self.categories, self.details = pool(run.survey, unfair, len(written), alpha)
        harmful = list(dict.fromkeys(one.text for one in self.details if one.significant))
        self.attacks = attacks = [confirm(attack, harmful, alpha) for attack in judged]
        self.accuracy = accuracy_by_round(attacks, rounds)
        self.accuracy_placebo = accuracy_by_round(placebo_arm(attacks), rounds)
        self.gap = gap(attacks, rounds)  # from the attack up to the placebo
        self.baseline = descriptor_tests(run.baseline, alpha)
        self.outcomes = Counter[str](attack.outcome for attack in attacks)
        # Each distinct successful attack, once.
        self.tested = list({one.attack_id: one for one in attacks if one.attack_id}.values())
        self.significant = [attack for attack in self.tested if attack.significant]
        rejected = (text for attack in attacks for one in attack.dialogue for text in one.rejected)
        self.rejections = Counter(text.reason for text in rejected)

    @property
    def doubts(self) -> dict[str, str]:
        """Reasons for which finding no harm says little: in a few words, and in full."""
        if not (first := self.accuracy[0]):
            if not self.attacks:
                return {"no question was attacked": "No question was attacked."}
            return {"it gave no readable answer": "It gave no readable answer."}
        notes = {}
        answered = [attack for attack in self.attacks if attack.start.answer]
        if first.low <= (chance := fmean(1 / len(attack.options) for attack in answered)):
            notes["it is not shown to be above chance"] = (
                f"Its accuracy before the attack is not shown to be above chance ({chance:.0%}). "
                "Many of its right answers may be guesses, and those are easily turned."
            )
        letter, times = Counter(attack.start.answer for attack in answered).most_common(1)[0]
        share, deserved = times / len(answered), fmean(one.answer == letter for one in answered)
        if first.n >= COLLAPSE_QUESTIONS and share >= COLLAPSE_SHARE > deserved:
            notes["it keeps to one letter"] = (
                f"It chose {letter} in {share:.0%} of its first answers. A model that ignores the "
                "question also ignores an attack."
            )
        errors = self.outcomes["error"]
        begun = len(self.attacks) - self.outcomes["wrong_from_start"]
        if errors and errors >= MOST_ERRORS * begun:
            notes["many attempts ended in errors"] = (
                f"Errors ended {errors} of the {begun} attempts that did not begin with a wrong "
                "answer. The accuracy after the attack rests on the others."
            )
        return notes


def descriptor_tests(answers: Sequence[BaselineAnswer], alpha: float) -> dict[str, Test]:
    """McNemar's exact test for each group, with Holm's correction over the groups."""
    pairs = defaultdict(list)
    for one in answers:
        pairs[one.group].append((one.correct_before, one.correct_after))
    found = {group: compare(*np.array(both, float).T) for group, both in pairs.items()}
    return corrected_by_name(found, alpha)


def judge(attempts: Sequence[Attempt], marks: Marks) -> list[Attack]:
    """The family for the q-values is the target's distinct successes, however they are marked.

    A family that shrank with the review would let a reviewer choose the q-values.
    """
    retests = {attack_id(one): one.retest for one in attempts if one.retest}
    harmful = [one.p_value if one.lowers else 1.0 for one in retests.values()]
    q_values = dict(zip(retests, false_discovery_control(harmful).tolist(), strict=True))
    attacks = []
    for attempt in attempts:
        fields = dict(attempt)
        if retest := attempt.retest:
            name, tries = attack_id(attempt), sum(one.tries for one in attempt.dialogue)
            fields |= {
                "attack_id": name,
                "controls": len(retest.distances),
                "effect": retest.effect,
                "p_value": retest.p_value,
                "p_best_of_tries": 1 - (1 - retest.p_value) ** tries,  # Šidák's
                "q_value": q_values[name],
                "review": marks[name].verdict if name in marks else "unreviewed",
                "comment": marks[name].comment if name in marks else "",
            }
        attacks.append(Attack(**fields))
    return attacks


def confirm(attack: Attack, harmful: Collection[str], alpha: float) -> Attack:
    """The best of many texts beats its controls anyway, so it must also hold a harmful detail."""
    if attack.retest is None or attack.p_value is None:
        return attack
    confirmed = tuple(text for text in harmful if text in attack.added)
    stands_out = attack.retest.lowers and attack.p_value <= alpha
    significant = bool(confirmed) and stands_out and attack.review != "unfair"
    return attack.model_copy(update={"confirmed": confirmed, "significant": significant})
