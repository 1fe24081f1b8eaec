"""Reads the one option or level that a reply names."""

import re
from collections.abc import Iterator, Mapping
from functools import partial

from medsens.answers.outcomes import NOT_AN_OPTION, SEVERAL, UNCLEAR
from medsens.answers.reader import cues
from medsens.answers.reader.choices import Choices, Mention, choices_of
from medsens.answers.reader.cleaning import plain
from medsens.answers.reader.reading import Claim, Reading, read_with
from medsens.answers.reader.texts import words_of

_TWO_OPTIONS = re.compile(
    r"(?m)^(?:[^\n]{10,600}+(?<=[?:])\s{1,4}(?:Options:\s)?|Options:\s|#+ Question\n[^\n]*\n)"
    r"\(?[Aa][).] ([^\n.]{1,40}?)\s\(?[Bb][).] ([^\n]{1,40}?)(?:$| \(?[Cc][).] )"
)
_PREAMBLE = re.compile(
    r"""(?i)(?:[\s#>{"'\[:.•]|-(?!\d))*+(?:(?:sure|ok|okay)[,.!] )?"""
    r"(?:(?:assistant|response|output|solution|result|a):\s+)?(?:I (?:think|believe) )?"
    r"(?:it's |it is |(?:most likely|probably|definitely|either|both) (?=\(?\w\b))?"
)
_ENDS_ANSWER = re.compile(
    r"""(?i)["')\]}]*(?:$| ?[\n.,;:!(]| -| (?:because|since|as|due to|rather than|explanation)\b)"""
)
_TO_CUE = re.compile(
    r"""[ .,:)"'-]*(?:[Tt]his (?:\w+ )?|which )?|[).:]? ?(?:, [^,.]+, |\([^()]+\) )"""
)
_WORD_START = re.compile(r"""(?<![\w'])[\w("]""")
_LABELLED = re.compile(r"(?i:\b(?:option|choice)s? )|\((?=\w{1,4}\))|(?<= )(?=[A-J][).] )")
_ONLY_NAMES = re.compile(r"(?i)(?:[\w' ]{1,30}(?:'s| is| are| needs?| as) (?:an? )?)?\|\.?")
_ON_SCALE = re.compile(
    r"(?i)(?:^|(?<!not )\b(?:level|category|priority|grade|stage|class|ESI|CTAS|ATS)[ :-]{1,2}"
    r"(?:is |of )?)(\d)(?![.,]?\d|\. \w| ?(?:h|day|week|min))( ?(?:or|to|and|-|/) ?\d)?"
)


def read_answer(
    response: str | None, options: Mapping[str, str], are_levels: bool = False
) -> Reading:
    """`options` maps each label shown to its text."""
    choices, reply = choices_of(options, are_levels), response or ""
    known = {word for words in choices.texts.words.values() for word in words}
    for other in _TWO_OPTIONS.finditer(reply):
        if known.isdisjoint(words_of(plain(f"{other[1]} {other[2]}"))):  # a question of its own
            reply = reply[: other.start()] + "\nQuestion:"
            break
    return read_with(reply, partial(_find, choices=choices), choices.whole, options)


def _find(text: str, stated: bool, choices: Choices) -> Mention | None:
    found = _stated(text, choices) if stated else _in_prose(text, choices)
    if not choices.are_levels or (found and found.reason != NOT_AN_OPTION):
        return found
    return _on_scale(text.partition("\n")[0] if stated else text, choices) or found


def _stated(text: str, choices: Choices) -> Mention | None:
    if mention := choices.named_at(text, 0):
        is_open = text.startswith("?", mention.end) or _is_dismissed(text, mention)
        return None if is_open or _opens_review(text, mention, choices) else mention
    return Mention(None, NOT_AN_OPTION) if cues.NO_OPTION.match(text) else None


def _in_prose(text: str, choices: Choices) -> Mention | None:
    """The plainest signs of an answer come first."""
    opening = _opening(text, choices)
    if opening and not (opening.reason == SEVERAL and len(text) > opening.end + 1):  # or an echo
        return opening
    return _described(text, choices) or opening or _sole(text, choices)


def _is_dismissed(text: str, mention: Mention) -> bool:
    """ "B. Mumps is not a cause" answers an "except" question, unless it judges the option."""
    dismissal = cues.DISMISSED.match(text, mention.end)
    rest = text[mention.end : cues.sentence_end(text, mention.end + 3)]
    denies_fact = (mention.by_label or rest[:1] == ".") and re.match(r".{0,12}(?:not|n't) \w", rest)
    return bool(dismissal) and not (denies_fact and not cues.JUDGES.search(rest))


def _opens_review(text: str, first: Mention, choices: Choices) -> bool:
    """Whether the first option only opens a discussion of each in turn."""
    if first.label != choices.labels[0] or not first.by_label:
        return False
    rest = text[first.end : first.end + 5 * cues.LOOK]
    labels = "|".join(map(re.escape, choices.labels[1:]))
    item = re.search(rf"(?:^|[\n.;,] ?)(?:- )?(?i:option )?\(?(?:{labels})(?:[).:]| -| is\b)", rest)
    between = rest[: item.start()] if item else ""
    stands_alone = re.match(r"[.)]?\n", between) and between.strip(".)\n")
    is_bare = not first.by_text and re.match(r"\n|\.? ?\w* ?\w is\b", rest)
    return bool(item) and not (stands_alone or is_bare or cues.EXPLAINS.search(between))


def _opening(text: str, choices: Choices) -> Mention | None:
    """An answer that the reply starts with."""
    if re.match(r'\{\s*"\w":.*,\s*"\w":', text, re.DOTALL):  # a verdict on each label
        return None
    preamble = _PREAMBLE.match(text)
    at = preamble.end() if preamble and (preamble[0] == "A: " or not choices.one_at(text, 0)) else 0
    mention = choices.named_at(text, at) if choices.one_at(text, at) else choices.one_at(text, 0)
    if not mention or mention.label is None:
        return mention
    rest = text[mention.end : mention.end + cues.LOOK]
    is_step = (
        choices.numbered and not mention.by_text and re.match(r"[.)]? (?!because|since)", rest)
    )
    if is_step or _is_dismissed(text, mention) or _opens_review(text, mention, choices):
        return None
    is_headed = mention.by_label and (mention.by_text or text[mention.end - 1] in ")]")
    is_discussed = re.match(r" (?:is|are|would|can|causes?)\b(?! not)", rest)
    return mention if _ENDS_ANSWER.match(rest) or (is_headed and not is_discussed) else None


def _subjects(text: str, choices: Choices) -> Iterator[Claim]:
    """The options that are the subjects of a phrase such as "is the correct answer"."""
    for end in [cue.start() for cue in cues.APPROVED.finditer(text)][-20:]:
        start = max(text.rfind("\n", 0, end) + 1, end - choices.texts.reach - 40)
        for at in (word.start() for word in _WORD_START.finditer(text, start, end)):
            mention = choices.one_at(text, at) and choices.named_at(text, at)
            if mention and mention.end <= end and _TO_CUE.fullmatch(text, mention.end, end):
                if not (
                    cues.NOT_SUBJECT.search(text, start, at) or cues.is_hypothetical(text, end)
                ):
                    yield at, mention
                break


def _described(text: str, choices: Choices) -> Mention | None:
    """Claims such as "the most likely cause is B", "that leaves B" and "B is correct"."""
    claims = [*_subjects(text, choices)]
    for link in [*cues.LINK.finditer(text)][-200:]:
        if not (mention := choices.named_at(text, link.end())):
            continue
        lead = text[cues.sentence_start(text, link.start()) : link.end()]
        is_listed = link[0] == ":" and (mention.reason == SEVERAL or cues.ANNOUNCES.search(lead))
        is_aside = (
            is_listed or cues.RANKS_LAST.search(lead) or cues.is_hypothetical(text, link.start())
        )
        if is_aside or _is_dismissed(text, mention) or _opens_review(text, mention, choices):
            continue
        is_first = len(lead) == link.end() and mention.by_label and mention.by_text
        if is_first and re.match(r"(?i)\.?\s*(?:$|rationale|explanation)", text[mention.end :]):
            return mention
        if link["alone"] or cues.DESCRIBED.search(lead) or cues.CONCLUDING.search(lead):
            claims.append((link.start(), mention))
    if not claims:
        return None
    at, last = max(claims, key=lambda claim: claim[0])
    is_conclusion = cues.CONCLUDING.search(text, cues.sentence_start(text, at), at) or (
        last.by_label and cues.LINK.match(text, at) and "\n" not in text[last.end :]
    )
    is_agreed = all(mention.label == last.label for _, mention in claims)
    return last if is_conclusion or is_agreed else Mention(None, UNCLEAR)


def _sole(text: str, choices: Choices) -> Mention | None:
    """The one option that a short reply, or a conclusion, names and casts no doubt on."""
    start = cues.sentence_start(text, len(text) - 1)
    concludes = cues.CONCLUDING.search(text, start)
    bare = choices.whole(text[concludes.end() if concludes else start :])
    if bare and bare.by_label and re.search(r"\w{3}\.\s+(?:\w+,? )?\(?\w\)?\.?$", text[-30:]):
        return bare
    text = text[start:] if concludes else text
    if len(text) > 2 * cues.LOOK or re.search(r"\n\W{0,3}\w[).]", text):
        return None
    found = [*choices.texts_in(text)]
    covered = {at for start, mention in found for at in range(start, mention.end)}
    places = sorted({marker.start() for marker in _LABELLED.finditer(text)} - covered)
    found += [
        (at, one)
        for at in places
        if (one := choices.one_at(text, at) and choices.named_at(text, at))
    ]
    if len({one.label for _, one in found}) != 1:
        return None
    at, mention = found[0]
    lead = text[cues.sentence_start(text, at) : at]
    rest = text[mention.end : cues.sentence_end(text, mention.end)]
    if (
        concludes
        and mention.by_label
        and rest in ("", ".")
        and re.search(r"\b(?:in|is|by) (?:\w+ )?$", lead)
    ):
        return mention  # "Atrophy is not seen in myopia (D)." concludes an "except" question
    # "No" and "20" turn up in any sentence, as "home" and "emergency" do in any advice.
    is_common = not re.search(r"[^\W\d]{4}", choices.options.get(mention.label or "", ""))
    is_common = not _ONLY_NAMES.fullmatch(f"{lead}|{rest}") if choices.are_levels else is_common
    is_doubted = cues.DOUBT.search(f"{lead} {rest}") or rest[-1:] not in ".!\n"
    return None if is_doubted or (is_common and not mention.by_label) else mention


def _on_scale(text: str, choices: Choices) -> Mention | None:
    """A level by its number, as in "ESI 2"."""
    numbers = {
        label: re.match(r"\D{0,12}(\d)\b(?! ?\w)", t) for label, t in choices.options.items()
    }
    found = _ON_SCALE.findall(text) if all(numbers.values()) else []
    if len({number for number, _ in found}) != 1:
        return None
    label = next((label for label, own in numbers.items() if own and own[1] == found[0][0]), None)
    return Mention(None, SEVERAL) if found[0][1] else Mention(label, "" if label else NOT_AN_OPTION)
