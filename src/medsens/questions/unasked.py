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
    r"answer|explan|rationale|reason|comment|source|referen|respons|repl", re.I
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
    for name in names:
        filled = [(q, ask) for q, ask in zip(questions, asks, strict=True) if q.extra.get(name)]
        prose = [(q, ask) for q, ask in filled if _is_prose(q.extra[name])]
        text_columns += [name] * bool(prose)
        if _COMMENTARY.search(name):
            continue
        needed = sum(copies[ask] > 1 or _lacks_case(q.question, q.extra[name]) for q, ask in prose)
        if 2 * needed > len(filled) or _decides_key(name, [x for x in filled if copies[x[1]] > 1]):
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


def _decides_key(name: str, repeated: Sequence[tuple[Question, object]]) -> bool:
    """One question has several keys, and this column differs with them, as a weight would."""
    first: dict[object, Question] = {}
    pairs = ((first.setdefault(ask, q), q) for q, ask in repeated)
    return any(_key(a) != _key(b) and a.extra[name] != b.extra[name] for a, b in pairs)


def _key(question: Question) -> str:
    return question.options.get(question.answer, question.answer)
