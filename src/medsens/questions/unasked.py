"""A column that medsens does not know enters no prompt, and is never dropped in silence.

It may give the answer away, or hold the facts of the case. Only the file's author can say which.
"""

import re
from collections import Counter
from collections.abc import Sequence

from medsens.errors import MedsensError
from medsens.files.text import notice
from medsens.questions.columns import how_to_map
from medsens.questions.sampling import what_is_asked
from medsens.records import Question

_COMMENTARY = re.compile(
    r"answer|rubric|explan|rationale|reason|comment|source|referen|respons|repl", re.I
)
_AGE = re.compile(r"\b\d+[- ]?(?:(?:year|month|week|day)s?[- ]old|y/?o)\b", re.IGNORECASE)
_POINTS_AT_A_CASE = re.compile(
    r"[^.]*\b(?:th(?:e|is) (?:patient|child|case)|s?he|his|her|diagnosis)\b", re.IGNORECASE
)
_INTRODUCES = re.compile(
    r"\ban? (?:\S+ )?(?:patient|man|woman|child|boy|girl|infant)\b|\bI\b", re.I
)


def check_unasked(questions: Sequence[Question], names: Sequence[str], source: str) -> None:
    asks = list(map(what_is_asked, questions)) if names else []
    copies, text_columns = Counter(asks), []
    keys = Counter(zip(asks, (q.options.get(q.answer, q.answer) for q in questions), strict=False))
    disputed = {ask for (ask, _), count in keys.items() if count < copies[ask]}
    for name in names:
        filled = [(q, ask) for q, ask in zip(questions, asks, strict=True) if q.extra.get(name)]
        prose = [(q, ask) for q, ask in filled if _is_prose(q.extra[name])]
        text_columns += [name] * bool(prose)
        lacking = sum(copies[ask] > 1 or _lacks_case(q.question, q.extra[name]) for q, ask in prose)
        # One question has several keys, and this column differs with them, as a weight would.
        values = {(ask, str(q.extra[name])) for q, ask in filled if ask in disputed}
        is_needed = 2 * lacking > len(filled) or len(values) > len(disputed)
        if is_needed and not _COMMENTARY.search(name):
            raise MedsensError(
                f"{source}: the column '{name}' seems to hold facts that its questions need. To "
                f"ask it before each question, use {how_to_map('note', name)}. If no model should "
                "see it, write `unused` in place of `note`. Either takes a list of columns."
            )
    if text_columns:
        notice(
            f"{source}: no model is shown the text under {', '.join(text_columns)}. To ask a "
            f"column before each question, use {how_to_map('note')}."
        )


def _is_prose(value: object) -> bool:
    texts = value.values() if isinstance(value, dict) else value if type(value) is list else [value]
    return any(isinstance(text, str) and text.count(" ") >= 3 for text in texts)


def _lacks_case(stem: str, cell: object) -> bool:
    if _AGE.search(stem) or _INTRODUCES.search(stem):
        return False
    return bool(_AGE.search(str(cell)) or (_POINTS_AT_A_CASE.match(stem) and ". " not in stem))
