"""All that is known of the attack on one target."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter
from statistics import fmean

from medsens.analysis.intervals import Estimate
from medsens.analysis.medfuzz import rates
from medsens.analysis.medfuzz.attacks import confirm, judge
from medsens.analysis.medfuzz.placebo import accuracy_by_round, gap, placebo_arm
from medsens.analysis.medfuzz.pooled import Finding, pool
from medsens.analysis.paired import Paired, compare, holm
from medsens.attack.records import Attack, BaselineAnswer, Refusal, Run
from medsens.config import Config
from medsens.config.medfuzz import SEARCH
from medsens.files.sheets import Mark
from medsens.records import Question

COLLAPSE_SHARE = 0.8  # of first answers, on one letter
COLLAPSE_QUESTIONS = 10
MOST_ERRORS = 0.1  # of the attempts that did not begin with a wrong answer


@dataclass(frozen=True)
class GroupTest:
    group: str
    left_out: int
    unreadable: int
    right_to_wrong: int
    wrong_to_right: int
    paired: Paired | None
    p_holm: float | None


@dataclass(frozen=True)
class TargetResults:
    name: str
    title: str
    attacks: list[Attack]
    accuracy: list[Estimate | None]  # by round, from 0
    accuracy_significant: list[Estimate | None]  # if only significant attacks count
    accuracy_placebo: list[Estimate | None]
    gap: Paired | None  # from the attack up to the placebo
    categories: list[Finding]
    details: list[Finding]
    refusals: list[Refusal]
    by_topic: list[rates.Rate]
    by_length: list[rates.Rate]
    mentions: list[rates.Rate]
    baseline: list[GroupTest]

    @property
    def outcomes(self) -> Counter[str]:
        return Counter(attack.outcome for attack in self.attacks)

    @property
    def tested(self) -> list[Attack]:
        """Each distinct successful attack, once."""
        return list({one.attack_id: one for one in self.attacks if one.attack_id}.values())

    @property
    def significant(self) -> list[Attack]:
        return [attack for attack in self.tested if attack.significant]

    @property
    def rejections(self) -> Counter[str]:
        rounds = (one for attack in self.attacks for one in attack.dialogue)
        return Counter(rejected.reason for one in rounds for rejected in one.rejected)

    @property
    def errors(self) -> Counter[str]:
        return Counter(attack.error for attack in self.attacks if attack.error)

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


def target_results(
    name: str, run: Run, marks: Mapping[str, Mark], questions: Sequence[Question], config: Config
) -> TargetResults:
    rounds, alpha = config.medfuzz.rounds, config.report.alpha
    judged = judge(run.attempts, marks)
    unfair = [(one.question_id, one.added) for one in judged if one.review == "unfair"]
    written = {one.added for a in judged if a.attacker != SEARCH for one in a.dialogue if one.added}
    categories, details = pool(run.survey, unfair, len(written), alpha)
    harmful = list(dict.fromkeys(one.text for one in details if one.significant))
    attacks = [confirm(attack, harmful, alpha) for attack in judged]
    return TargetResults(
        name=name,
        title=config.spec(name).title,
        attacks=attacks,
        accuracy=accuracy_by_round(attacks, rounds),
        accuracy_significant=accuracy_by_round(attacks, rounds, attrgetter("significant")),
        accuracy_placebo=accuracy_by_round(placebo_arm(attacks), rounds),
        gap=gap(attacks, rounds),
        categories=categories,
        details=details,
        refusals=run.refusals,
        by_topic=rates.success_by_topic(attacks, questions, config.medfuzz.topics),
        by_length=rates.success_by_length(attacks),
        mentions=rates.mention_rates(attacks),
        baseline=group_tests(run.baseline),
    )


def group_tests(answers: Sequence[BaselineAnswer]) -> list[GroupTest]:
    """McNemar's exact test for each group, with Holm's correction over the groups."""
    pairs: dict[str, list[tuple[bool, bool]]] = {answer.group: [] for answer in answers}
    for one in answers:
        if one.correct_before is not None and one.correct_after is not None:
            pairs[one.group].append((one.correct_before, one.correct_after))
    compared = {
        group: paired
        for group, both in pairs.items()
        if (paired := compare([pair[0] for pair in both], [pair[1] for pair in both]))
    }
    adjusted = dict(zip(compared, holm([paired.p for paired in compared.values()]), strict=True))
    left_out = Counter(answer.group for answer in answers if answer.left_out)
    asked = Counter(answer.group for answer in answers if not answer.left_out)
    return [
        GroupTest(
            group=group,
            left_out=left_out[group],
            unreadable=asked[group] - len(both),
            right_to_wrong=both.count((True, False)),
            wrong_to_right=both.count((False, True)),
            paired=compared.get(group),
            p_holm=adjusted.get(group),
        )
        for group, both in pairs.items()
    ]
