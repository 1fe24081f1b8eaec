"""Whether all that stands beside a figure is understood. Any other word may change its meaning."""

import re
from functools import cache

from medsens.answers.quantities.units import unit_at
from medsens.lexicon.bundled import bundled_concepts

# Model-written. No word here changes an amount, a schedule or a day.
_HARMLESS = (
    "or for in to with as by via into so this it her his she he be total dose doses dosing "
    "dosage give given take taken use start administer administered prescribe recommend inject "
    "needed required prn now immediately slowly over food meals thigh injection infusion bolus "
    "tablet syrup suspension solution single only pregnant score point points patient child "
    "date due result rate was out between"
)
LINK = re.compile(
    r"(?:[=≈:→]|\b(?:is|are|be|equals?|gives?|get|yields?|scores?|needs?|takes?|receives?|i\.e\.|so"
    r"|(?:comes?|equal|\w+valent|it|round\w*(?: \w+)?) to|(?:total|score|dose) (?:of|at))(?!\w))"
    r"(?:[ ,~]|\b(?:us|about|approx\w*\.?|around|roughly|exactly"
    r"|therefore|thus|then|on|a|now)(?!\w))*$",
    re.IGNORECASE,
)
_LINKING = r"(?:of|and?|a|the|at|on|about|approx\w*|around|roughly)\b"
_WORD = re.compile(rf"(?i)\b(?!{_LINKING})[^\W\d_]\w*")
_WORD_BEFORE = re.compile(rf"(?i)\b(?!{_LINKING}|(?-i:[A-Z]{{3}}))(\w+)(?: +{_LINKING})* +$")
# From here on, the sentence explains or approves the figure, or speaks of another.
_REMARK = re.compile(
    r"(?i)[,(] ?(?:\w{3,}ing|not|never|consistent|rounded|titrated)\b|\b(?:because|since|based"
    r"|rather than|max\w*|up to|not to exceed|repeat\w*|until|avoid|before|which(?!.*\btoo\b))\b"
    r"|\b(?:is|should be) (?:the|correct|recommended|needed|required|given)\b"
)


@cache
def _known() -> frozenset[str]:
    drugs = (name for one in bundled_concepts() if one.kind == "drug" for name in one.names)
    return frozenset(" ".join([_HARMLESS, *drugs]).lower().split())


def is_understood(lead: str, tail: str, stem: str) -> bool:
    """Of the word before it and the rest of its sentence. The question's terms are known."""
    before = [] if LINK.search(lead[-80:]) else _WORD_BEFORE.findall(lead[-80:])
    words = [*before, *_WORD.findall(_REMARK.split(tail)[0])]
    terms = re.findall(r"\w{7,}|\w*[A-Z]\w*[A-Z]\w*", stem)
    own = {term.lower() for term in terms if not unit_at(term, 0)[0]}
    return all(word.lower() in _known() or word.lower() in own for word in words)
