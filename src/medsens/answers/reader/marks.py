"""An answer that a reply marks under a name of its own: a JSON key, a tag or a `LABEL:` line."""

import re
from collections.abc import Callable

from medsens.answers.reader import cues
from medsens.answers.reader.choices import Mention
from medsens.answers.reader.fields import ASIDE, Field, answer_rank, blanked, find_fields, flattened

Read = Callable[[str], Mention | None]

_TAG_OR_LINE = re.compile(
    r"<([A-Za-z][\w-]{0,40})>\s*([^<>]{1,300}?)\s*</\1>"
    r"|^(?:(?:#{1,6} |(?=.*:$))(\w+(?: \w+){0,2}):?\n\n?"
    r"|[-#> ]{0,4}([A-Za-z][^\n:=.]{1,40}?) ?[:=] ?)([^\n]+)$",
    re.MULTILINE,
)
_DECIDING = re.compile(
    r"triage|categor|acuity|urgency|decision|verdict|disposition|conclusion|final"
)


def marked(text: str, whole: Read, prose: Read) -> Mention | None:
    """`whole` reads a value that is one answer and no more, and `prose` any other text.

    Working has labelled lines too. So marks must agree with each other and, unless their name
    says that they decide, with the rest of the reply.
    """
    fields = find_fields(text) or [_field(mark) for mark in _TAG_OR_LINE.finditer(text)]
    if cues.FINAL.search(text) or any(answer_rank(field.key) is not None for field in fields):
        return None  # a mark that is called the answer comes first
    asides = [field for field in fields if ASIDE.search(field.key)]
    found = {
        field: mention
        for field in fields[-50:]
        if field.is_closed and len(field.key) > 1 and field not in asides
        if (mention := whole(flattened(field.value))) and mention.label
    }
    deciding = {field: one for field, one in found.items() if _DECIDING.search(field.key)}
    if len({one.label for one in (deciding or found).values()}) != 1:
        return None
    mention = next(iter((deciding or found).values()))
    rest = blanked(text, [field for field in fields if field in found or field in asides])
    rival = None if deciding and "answer" not in rest.lower() else prose(rest.strip())
    return None if rival and rival.label != mention.label else mention


def _field(mark: re.Match[str]) -> Field:
    name, value = mark[1] or mark[3] or mark[4], mark[2] or mark[5]
    return Field(name.lower(), value, mark.start(), mark.end(), True)
