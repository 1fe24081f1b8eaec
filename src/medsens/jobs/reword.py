"""All of rewording in one process, for a study that adds questions as it goes."""

from collections.abc import Sequence

from medsens.conditions.select import propose_all, select_variants
from medsens.conditions.tools import Tools
from medsens.conditions.turns import joined
from medsens.conditions.written import written_in
from medsens.conditions.written.job import write_candidates
from medsens.jobs.supplied import gather
from medsens.records import Question, Variant


def reword(part: Sequence[Question], everything: Sequence[Question], tools: Tools) -> list[Variant]:
    """Every variant of `part`; those to ask are `selected`.

    `tools.sample` holds all that the study may come to ask, in the order drawn, so a question's
    variants are the same in any part.
    """
    if not part:
        return []
    proposed, plans = propose_all(tools, part=part)
    if written_in(tools.config):
        proposed += write_candidates([joined(question) for question in part], tools.config)
    made = select_variants(proposed, plans, tools, part=part)
    return gather(made, everything, part, tools.config)[0]
