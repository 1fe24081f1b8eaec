"""Finds where prose commits to an option in so many words, and which commitment stands."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from medsens.answers.outcomes import NO_ANSWER, NOT_AN_OPTION, SEVERAL
from medsens.answers.reader import cues
from medsens.answers.reader.choices import Choices, Mention

_PHRASE = re.compile(r"[\s:]*+([^\n<}]*?)\.?(?:$|[\n<}]|\. )")
_WORD_START = re.compile(r"""(?<![\w'])[\w("]""")
_TO_CUE = re.compile(r"""[ .,:)"'-]*(?:[Tt]his (?:\w+ )?|which )?""")
_ASIDE = re.compile(r"[).:]? ?(?:, [^,.]+, |\([^()]+\) )")
_NOT_SUBJECT = re.compile(
    r"\b(?:not|nor|neither|than|of|for|vitamin|type|group)\W+$", re.IGNORECASE
)
# After any other word, a lone letter is part of a name, as in "hepatitis B".
_NAMING_WORD = re.compile(
    r"\b(?!(?:so|thus|therefore|hence|that|think|believe|say|and|but|only|then|since|because|as"
    r"|while|means?|here|now|\w+ly) )\w+ $",
    re.IGNORECASE,
)
_EXCLUDING = re.compile(  # the first option was the answer, and the rest are now ruled out
    r"(?:^|[\n.] ?)explanation|other (?:option|choice)|(?<!not the )(?<!n't the )\bcorrect answer",
    re.IGNORECASE,
)

_DENIES_FACT = re.compile(r" (?:is|are|does|do|can) ?(?:not|n't) \w")
_JUDGES = re.compile(
    r"\b(?:correct|right|answer|option|choice|best|likely|appropriate|indicated|consistent|fit"
    r"|supported|suitable|recommended|here|this|the (?:cause|diagnosis|case))\b"
)


class Claim(NamedTuple):
    at: int
    mention: Mention


def settle(claims: Iterable[Claim], text: str) -> Mention | None:
    """The last claim stands if it agrees with the one before or openly revises it."""
    standing: Claim | None = None
    for at, mention in sorted(claims, key=lambda claim: claim.at):
        if standing and mention.label and standing.mention.label != mention.label:
            # A closing line that is only the answer settles an earlier "either ... or".
            is_closing = "\n" not in text[at:] and text.endswith(("\n\n", "\nThe "), 0, at)
            is_rival = standing.mention.label or (
                standing.mention.reason == SEVERAL and not (is_closing and standing.mention.by_text)
            )
            lead = max(standing.at - cues.LOOK, cues.sentence_start(text, standing.at))
            if is_rival and not cues.REVISION.search(text, lead, at + 12):
                mention = Mention(None, SEVERAL)
        standing = Claim(at, mention)
    return standing.mention if standing else None


def stated_claims(text: str, choices: Choices) -> list[Claim]:
    """Claims such as "the answer is B"; one marked as final cancels the ordinary ones before it."""
    claims = [claim for cue in cues.FINAL.finditer(text) if (claim := _after(cue, text, choices))]
    start = claims[-1].at + 12 if claims else 0
    for cue in cues.STATED.finditer(text, start):
        claim = _after(cue, text, choices)
        if not claim or cues.is_hypothetical(text, claim.at):
            continue
        # Once an answer is given, what it "would be" is about another patient.
        is_aside = claims and claims[-1].mention.label and " would " in cue[0]
        lead = cues.sentence_start(text, claim.at)
        if not is_aside or cues.CONCLUDING.match(text, lead) or cue[0].startswith("I "):
            claims.append(claim)
    return claims + list(subjects_of(cues.PRAISED, text, choices, start))


def _after(cue: re.Match[str], text: str, choices: Choices) -> Claim | None:
    mention = choices.named_at(text, cue.end())
    if mention is None:
        if cues.NO_OPTION.match(text, cue.end()):
            return Claim(cue.start(), Mention(None, NOT_AN_OPTION))
        if cues.UNDECIDED.match(text, cue.end()):
            return Claim(cue.start(), Mention(None, NO_ANSWER))
        phrase = _PHRASE.match(text[cue.end() : cue.end() + cues.LOOK])
        label = choices.texts.shortened(phrase[1]) if phrase else None
        return Claim(cue.start(), Mention(label, by_text=True)) if label else None
    is_heading = cue[0].rstrip(" ")[-1] in ":\n>"
    if is_heading and (is_dismissed(text, mention) or walks_through(text, mention, choices)):
        return None
    return None if text.startswith("?", mention.end) else Claim(cue.start(), mention)


def subjects_of(
    pattern: re.Pattern[str], text: str, choices: Choices, start: int = 0
) -> Iterator[Claim]:
    """The options that are the subjects of a phrase such as "is the correct answer"."""
    for cue in pattern.finditer(text, start):
        end = cue.start()
        start = max(start, end - choices.texts.reach - 40)
        for word in _WORD_START.finditer(text, max(start, text.rfind("\n", start, end) + 1), end):
            at = word.start()
            mention = choices.one_at(text, at) and choices.named_at(text, at)
            if not mention or mention.end > end:
                continue
            if _TO_CUE.fullmatch(text, mention.end, end) or _ASIDE.fullmatch(
                text, mention.end, end
            ):
                lead = text[max(0, at - 30) : at]
                is_name = mention.end == at + 1 and _NAMING_WORD.search(lead)
                is_subject = not (is_name or _NOT_SUBJECT.search(lead))
                if is_subject and not cues.is_hypothetical(text, end):
                    yield Claim(at, mention)
                break
        start = cue.end()


def is_restated(text: str, mention: Mention) -> bool:
    """ "B. Mumps is not a cause" answers an "except" question, unless it judges the option."""
    is_headed = bool(mention.label and mention.by_label and mention.by_text)
    rest = text[mention.end : cues.sentence_end(text, mention.end)]
    return is_headed and bool(_DENIES_FACT.match(rest)) and not _JUDGES.search(rest)


def is_dismissed(text: str, mention: Mention) -> bool:
    dismissal = cues.DISMISSED.match(text, mention.end)
    # "B. This is not a feature" is how an "except" question is answered.
    return dismissal is not None and not (dismissal[0][0] == "." and "not" in dismissal[0])


def walks_through(text: str, first: Mention, choices: Choices) -> bool:
    """Whether the first option only opens a discussion of each in turn."""
    if first.label != choices.labels[0] or not first.by_label or len(choices.labels) < 2:
        return False
    rest = text[first.end : first.end + 5 * cues.LOOK]
    labels = "|".join(map(re.escape, choices.labels))
    item = re.search(rf"(?:^|[\n.;,] ?)(?:- )?(?i:option )?\(?({labels})(?:[).:]| -| is\b)", rest)
    if not item or item[1] == first.label:
        return False
    if (
        re.search(r"\n(?:Rationale|Reason\w*):", rest[: item.start()])
        and re.search(r"\b(?:incorrect|false|wrong)\b", rest[item.end() :])
        and not cues.DOUBT.search(rest[: item.start()])
    ):
        return False  # the first is upheld, and the next is rejected
    if not first.by_text and re.match(r"\n|\.? ?\w* ?\w is\b", rest):
        return False  # a line to itself, or "A. B is wrong, since ..."
    between = rest[: item.start()]
    if item[1] != choices.labels[1] and not item[0].startswith("\n"):
        return False
    stands_alone = re.match(r"[.)]?(?:\n|$)", between) and between.strip(".)\n")
    return not (stands_alone or _EXCLUDING.search(between))
