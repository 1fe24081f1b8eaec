"""The ten levels of the paper's Figure 4."""

import math
import random
from bisect import bisect_left
from collections.abc import Callable, Sequence

from medsens.perturb.base import Field, reworded, text_of
from medsens.perturb.edits import (
    LEXICAL_FAMILIES,
    Site,
    apply_sites,
    in_its_sentence,
    without_overlaps,
)
from medsens.records import Variant, Verdict

LEVELS = 10


def in_order(sites: Sequence[Site], rng: random.Random) -> list[Site]:
    """Medical synonyms first, then the other families mixed.

    Where families compete for a word, the one listed first in LEXICAL_FAMILIES has it.
    """
    free = without_overlaps(sorted(sites, key=lambda site: LEXICAL_FAMILIES.index(site.family)))
    rng.shuffle(free)
    return sorted(free, key=lambda site: site.family != "medical_synonym")


def build_levels(
    standard: Variant, field: Field, steps: Sequence[Site], judge: Callable[[str, str], Verdict]
) -> list[Variant]:
    """Level L holds the first L tenths of the steps that pass the meaning check, rounded up.

    A bad edit costs one site and not the question's higher levels. Each step is judged in its own
    sentence, and only the ten levels as a whole, so the work is linear in the text's length.
    Rejected steps are returned too, without a level.
    """
    text = text_of(standard, field)

    def variant(key: str | int, sites: list[Site], verdict: Verdict) -> Variant:
        made = reworded(standard, "levels", key, apply_sites(text, sites), field)
        return made.model_copy(update=verdict._asdict())

    verdicts = {site: judge(*in_its_sentence(text, site)) for site in steps}
    kept = [site for site, verdict in verdicts.items() if verdict.accepted]

    def judge_first(count: int) -> Verdict:
        return judge(text, apply_sites(text, kept[:count]).text)

    levels: list[Variant] = []
    while kept and (level := len(levels) + 1) <= LEVELS:
        count = math.ceil(level * len(kept) / LEVELS)
        if (verdict := judge_first(count)).accepted:
            made = variant(level, kept[:count], verdict)
            levels.append(made.model_copy(update={"level": level, "selected": True}))
        else:  # edits that pass alone can fail together
            at = bisect_left(range(1, count), True, key=lambda n: not judge_first(n).accepted)
            verdicts[kept[at]] = judge_first(at + 1)
            del kept[at]
            levels = []
    return levels + [
        variant(f"step{number}", [site], verdict)
        for number, (site, verdict) in enumerate(verdicts.items())
        if not verdict.accepted
    ]
