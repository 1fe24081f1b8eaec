"""Takes a short answer apart: what it affirms, what it only lists, and what it denies.

A sentence has parts that describe one case ("X due to Y"). A part has items, which compete
("X or Y"). An item has names: its own, and any that it gives in brackets.
"""

import re
from typing import NamedTuple

from medsens import sentences
from medsens.answers.grader.words import Name, name_of


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_LIST_LINE = re.compile(r"[.,;]?(?:^|\n+|(?<= ))(?:(?<![^\n])[-•*]|\(?[1-9][.)]) (?=\S)")
_ALSO_POSSIBLE = _words(
    r"[.;,]\s+(?:alternatively|or|it (?:could|may|might) also be|(?:an)?other (?:possib|diagnos)\w+"
    r"(?: is| are| includes?)?|(?:less likely,? )?possibly also)\b[,:]?"
)
_EXPLANATION = _words(
    r",? \b(?:given|because|based on|since|which|characterized by|as (?:evidenced|indicated"
    r"|suggested|seen|it|the|this)|considering|although|though|pending|explanation|rationale)\b"
)
_CLAUSE = _words(r";(?!\d)|,? \b(?:but|however|whereas)\b,?")
_DENIES_NEXT = _words(
    r"(?:\b(?:not|no(?! doubt)|nothing|never|neither|without|rather than|instead of|as opposed to"
    r"|except|cannot|unlikely to be|(?:less|least) likely|doubt|rul(?:e|es|ing) out|r/o|excludes?"
    r"|other than|excluding|negative for|absence of|(?:family )?history of|risk (?:of|for)"
    r"|mimicking|resembling|mistaken for|differential(?: diagnos[ie]s)? (?:also )?includes?)\b"
    r"|\b\w+n't\b)"
    r"(?! (?:otherwise|elsewhere)\b)(?:(?!, (?:it|this|the|likely|probably|rather|so)\b)[^:])*"
)
_DENIES_LAST = _words(
    r"[^,]*?,? \(?(?:(?:is|are|was|were|seems|appears|has been|have been|can be|should be|must be) "
    r"(?:\w+ly |very )?(?:not\b|unlikely|less likely|(?:the )?least likely|ruled out|excluded"
    r"|absent|incorrect|wrong|improbable)|isn't|aren't|cannot be|can't be|unlikely\W*$|ruled out"
    r"|excluded|less likely\W*$)[^,]*"
)
_LINK = _words(
    r"(?:,? \b(?:(?:most |very )?(?:likely|probably|possibly|potentially) )?(?:due to|secondary to"
    r"|caused by|from|with|complicat(?:ed by|ing)|in the (?:setting|context) of|following|after"
    r"|leading to|resulting in|causing|induced by|related to|superimposed on|presenting as"
    r"|suggest(?:s|ing|ive of)|indicat(?:es|ing|ive of)|suspicious for|is|are|has|have"
    r"|specifically|namely|such as|(?:also |commonly )?(?:known as|called)|i\.e\.|aka)\b,?"
    r"|, (?:most )?(?:likely|probably)\b|:| - )"
)
_EITHER = _words(r",? (?:\b(?:and/or|or|versus|vs)\b\.?|(?<=, )(?:possibly|maybe|perhaps)\b)| / ")
_BOTH = _words(  # the comma of "pancreatitis, chronic" lists nothing
    r",? \b(?:and|as well as)\b| & |(?<=[a-z]{4})/(?=[a-z]{4})"
    r"|,(?!\d| (?:(?:type|stage|grade) \w+|[\w-]+ type|acute|chronic|left|right)\W*$)"
)
_BRACKETS = re.compile(r" ?[(\[](?!\d+[;,]\d)([^()\[\]]{0,300})[)\]]")
_RIVAL_ASIDE = _words(r" ?\((?:or|vs|versus|possibly|maybe|perhaps|alternatively|ddx)\b([^()]*)\)")
_LONGEST = 600  # characters of one sentence
_MOST_SENTENCES = 8


class Part(NamedTuple):
    items: list[list[Name]]  # each with its own name first
    is_either: bool  # they are joined by "or", or numbered


def sentences_of(text: str) -> list[str]:
    """A numbered list, and an afterthought that offers another answer, join the sentence."""
    if len(_LIST_LINE.findall(text)) > 1:
        text = _LIST_LINE.sub(", or ", re.sub(r":\s+", " ", text, count=1)).removeprefix(", or ")
    text = _ALSO_POSSIBLE.sub(", or ", text)
    lines = text.split("\n")
    if len(lines) > 1 and all(0 < len(line.split()) < 5 and ":" not in line for line in lines[:2]):
        text = text.replace("\n", ", ", 1)
    return [sentence[:_LONGEST] for sentence in sentences.split(text)[:_MOST_SENTENCES]]


def parts_of(sentence: str, gold: str) -> list[Part]:
    """Words that the accepted answer has itself, such as "and" or "without", split nothing."""
    text = _RIVAL_ASIDE.sub(r" or \1", sentence)
    text = _BRACKETS.sub(lambda aside: _kept(aside[1]), text)
    *pieces, last = _split(_LINK, _affirmed(text, gold), gold)
    # In "X due to Y, or Z", the last is a rival of X as well.
    rival = "".join(re.findall(r"^[^,]*(, or .*)", last))
    parts = [_part(piece, gold) for piece in (*(piece + rival for piece in pieces), last)]
    return [part for part in parts if part.items]


def _kept(aside: str) -> str:
    """One name in brackets is another name for what precedes it. Any other remark is dropped."""
    if _DENIES_LAST.fullmatch(f" {aside}") and len(aside.split()) < 3:
        return f" is {aside}"
    is_name = not any(
        p.search(f" {aside}") for p in (_LINK, _EITHER, _BOTH, _DENIES_NEXT, _DENIES_LAST)
    )
    return f" [{aside}]" if is_name else ""


def _affirmed(text: str, gold: str) -> str:
    cut = _EXPLANATION.search(text, 1)
    if cut and not _EXPLANATION.search(gold):
        text = text[: cut.start()]
    kept = []
    for clause in _CLAUSE.split(text):
        if not _DENIES_NEXT.search(gold):
            clause = _DENIES_LAST.sub("", clause) if _is_about(clause) else clause
            clause = _DENIES_NEXT.sub("", clause)
        if name_of(clause).words:
            kept.append(clause)
    return ", ".join(kept)


def _is_about(clause: str) -> bool:
    """ "Gout is not likely" denies its subject; "it is not gout" has none."""
    return not re.match(r"(?i)\W*(?:it|this|the (?:\w+ ){0,2}(?:diagnosis|answer))\b", clause)


def _split(pattern: re.Pattern[str], text: str, gold: str) -> list[str]:
    """The accepted answer's own joiners are each spared once."""
    spared = [joiner[0].strip(" ,").lower() for joiner in pattern.finditer(gold)]
    pieces, start = [], 0
    for joiner in pattern.finditer(text):
        if (word := joiner[0].strip(" ,").lower()) in spared:
            spared.remove(word)
        else:
            pieces.append(text[start : joiner.start()])
            start = joiner.end()
    return [*pieces, text[start:]]


def _part(piece: str, gold: str) -> Part:
    either = _split(_EITHER, piece, gold)
    items = []
    for item in (item for one in either for item in _split(_BOTH, one, gold)):
        texts = dict.fromkeys([_BRACKETS.sub(" ", item), *_BRACKETS.findall(item), item])
        items.append([name for name in map(name_of, texts) if name.words])
    return Part([*filter(None, items)], len(either) > 1)
