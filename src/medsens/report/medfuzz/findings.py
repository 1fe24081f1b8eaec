"""One target's results in plain sentences, and the warnings that must be read with them."""

import math
from collections import Counter
from collections.abc import Sequence

from medsens.analysis.medfuzz.rates import completed
from medsens.analysis.medfuzz.results import TargetResults
from medsens.analysis.verdict_row import VerdictRow
from medsens.attack.records import PROMISING, TIE
from medsens.config import Config
from medsens.report.medfuzz.tables import overview
from medsens.report.table import shown
from medsens.report.words import counted, listed, spaced


def findings(results: TargetResults, rows: Sequence[VerdictRow], config: Config) -> list[str]:
    if not results.attacks:
        return ["No question was attacked."]
    own = [row for row in rows if row.model == results.name]
    told = [row for row in own if row.family and row.verdict == "fragile"] or own[:1]
    (figures,) = overview(results)
    cells = (f"{column.label}: {shown(one, column)}" for column, one in figures.items())
    parts = [*(row.reason for row in told), f"{'; '.join(cells)}."]
    errors = Counter(attack.error for attack in results.attacks if attack.error)
    causes = {"Attempts ended in errors": errors, "Texts were rejected": results.rejections}
    parts += [f"{what} ({_tally(counts)})." for what, counts in causes.items() if counts]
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
    doubts = results.doubts.values() if results.attacks else []
    return [*doubts, *(text for text, applies in found.items() if applies)]


def _tally(counts: Counter[str]) -> str:
    return ", ".join(f"{spaced(name)}: {n}" for name, n in sorted(counts.items()))
