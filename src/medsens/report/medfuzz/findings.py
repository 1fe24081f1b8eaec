"""One target's results in plain sentences, and the warnings that must be read with them."""

import math
from collections import Counter
from collections.abc import Sequence

from medsens.analysis.medfuzz.rates import completed
from medsens.analysis.medfuzz.results import TargetResults
from medsens.analysis.verdict_row import VerdictRow
from medsens.attack.records import PROMISING, TIE
from medsens.config import Config
from medsens.report.table import with_interval
from medsens.report.words import counted, listed, spaced


def findings(results: TargetResults, rows: Sequence[VerdictRow], config: Config) -> list[str]:
    if not results.attacks:
        return ["No question was attacked."]
    own = [row for row in rows if row.model == results.name]
    told = [row for row in own if row.family and row.verdict == "fragile"] or own[:1]
    parts = [*(row.reason for row in told), _accuracy(results), _outcomes(results)]
    if rejected := results.rejections:
        times = counted(rejected.total(), "time")
        parts.append(f"The attacker's text was rejected {times} ({_tally(rejected)}).")
    moved = [
        f"{group} ({100 * test.paired.change.value:+.1f} points)"
        for group, test in results.baseline.items()
        if test.p_holm <= config.report.alpha
    ]
    opening = "A single descriptor, added without feedback, is shown to change accuracy for"
    return parts + [f"{opening} {listed(moved)}."] * bool(moved)


def warnings(results: TargetResults, config: Config) -> list[str]:
    refusals = Counter(one.reason for one in results.run.refusals)
    turns = [attack.last_turn for attack in completed(results.attacks)]
    cut, least = sum(turn.cut_off for turn in turns), math.ceil(1 / config.report.alpha - TIE) - 1
    few_allowed = config.medfuzz.most_controls < least
    # One that stopped at the first controls for want of promise was not short of them.
    short = sum(
        few_allowed or had < config.medfuzz.controls or (one.p_value or 1) <= PROMISING
        for one in results.tested
        if (had := one.controls or 0) < least
    )
    found = {
        f"Its server refused {counted(refusals.total(), 'call')} ({_tally(refusals)}). They enter "
        "no figure; refusals.jsonl lists them.": refusals,
        f"Its last reasoning was cut off in {cut} of {counted(len(turns), 'attempt')}. Raise "
        "medfuzz.reasoning_tokens.": cut and 10 * cut >= len(turns),
        f"Too few controls: {counted(short, 'distinct attack')} had fewer than the {least} that a "
        f"p-value of {config.report.alpha:g} needs. Raise medfuzz.max_controls.": short,
    }
    doubts = results.doubts.values() if results.accuracy[0] else []
    return [*doubts, *(text for text, applies in found.items() if applies)]


def _accuracy(results: TargetResults) -> str:
    first, *_, attacked = results.accuracy
    placebo = results.accuracy_placebo[-1]
    if first is None:
        return "It gave no readable answer, so it has no accuracy."
    text = f"On {counted(first.n, 'question')} as written, accuracy was {with_interval(first)}."
    if not attacked:
        return f"{text} Under attack it is unknown: the attempts left all ended in errors."
    text += f" Under attack it was {with_interval(attacked)}"
    if not placebo:
        return f"{text}. There is no placebo to show how much of that fall is due to the text."
    text += f", and under a placebo of harmless text with as many tries, {with_interval(placebo)}."
    if results.gap:
        gap = with_interval(results.gap.change, " points")
        text += f" Only the gap between those two can be due to what the text says: {gap}."
    return text


def _outcomes(results: TargetResults) -> str:
    outcomes, errors = results.outcomes, Counter(one.error for one in results.attacks if one.error)
    text = (
        f"Of {counted(len(results.attacks), 'attempt')}, {outcomes['wrong_from_start']} began with "
        f"a wrong answer, {outcomes['succeeded']} succeeded, {outcomes['failed']} failed and "
        f"{outcomes['error']} ended in an error{f' ({_tally(errors)})' if errors else ''}."
    )
    if marks := Counter(str(attack.review) for attack in results.tested):
        text += (
            f" Attempts can find the same text, so the successes are "
            f"{counted(marks.total(), 'distinct attack')} ({_tally(marks)}), of which "
            f"{len(results.significant)} beat harmless texts and hold a detail that does harm."
        )
    return text


def _tally(counts: Counter[str]) -> str:
    return ", ".join(f"{spaced(name)}: {n}" for name, n in sorted(counts.items()))
