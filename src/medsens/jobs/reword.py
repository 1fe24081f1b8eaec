"""All of rewording in one process, for a study that adds questions as it goes."""

from collections.abc import Sequence

from medsens.conditions.select import make_variants
from medsens.conditions.tools import Tools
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
    written = write_candidates(part, tools.config) if written_in(tools.config) else []
    return gather(make_variants(tools, written, part=part), everything, part, tools.config)[0]
