"""Reads prose, trying the plainest signs of an answer first."""

import re

from medsens.answers.outcomes import SEVERAL, UNCLEAR
from medsens.answers.reader import cues
from medsens.answers.reader.choices import Choices, Mention
from medsens.answers.reader.claims import (
    Claim,
    is_dismissed,
    is_restated,
    settle,
    stated_claims,
    subjects_of,
    walks_through,
)

_PREAMBLE = re.compile(
    r"""(?:[\s#>{"'\[:.•]|-(?!\d))*+(?:(?:sure|ok|okay)[,.!] )?"""
    r"(?:(?:assistant|response|output|solution|result|a):\s+)?(?:I (?:think|believe) )?"
    r"(?:it's |it is |(?:most likely|probably|definitely|either|both) (?=\(?\w\b))?",
    re.IGNORECASE,
)
_ENDS_ANSWER = re.compile(
    r"""["')\]}]*(?:$| ?[\n.,;:!(]| -| (?:because|since|as|due to|rather than|explanation)\b)""",
    re.IGNORECASE,
)
_GOES_ON = re.compile(r" (?:is|are|would|can|causes?)\b")
_LABELLED = re.compile(r"(?i:\b(?:option|choice)s? )|\((?=\w{1,4}\))|(?<= )(?=[A-J][).] )")
_ONLY_NAMES = re.compile(r"(?i)(?:[\w' ]{1,30}(?:'s| is| are| needs?| as) (?:an? )?)?\|\.?")
_CLOSING_LINK = re.compile(r"\b(?:(?:in|is|by) .|is (?:[\w-]+ ){1,5}\()$")
_ANNOUNCING = re.compile(r"(?i)\b(?:options|choices|turn|each|one|not|out|with|consider)\W{0,4}$")

_LINK_TO_LABEL = re.compile(r"\b(?:is|are|would be):? (?=(?:option )?\(?\w{1,4}[).] )")
_EXPLAINS = re.compile(r"\s*(?:rationale|explanation|reason\w*)\b", re.IGNORECASE)
_LEAST = re.compile(r"\b(?:least|less) (?:likely|probable)\b", re.IGNORECASE)
_IS_LEAST = re.compile(r" (?:is|seems|would be) (?:the )?least (?:likely|probable)\b")
_LIKELIEST = re.compile(r"\b(?:most (?:likely|probable)|final diagnosis)\b", re.IGNORECASE)


def read_prose(text: str, choices: Choices) -> Mention | None:
    opening = _opening(text, choices)
    stated = stated_claims(text, choices)
    if stated and opening and opening.label and re.match(r"\.?\n", text[opening.end :]):
        stated.append(Claim(0, opening))
    if standing := settle(stated, text):
        return standing
    is_echo = opening and opening.reason == SEVERAL and len(text) > opening.end + 1
    if opening and not is_echo:
        return opening
    return (
        _conclusion(text, choices)
        or _opening_statement(text, choices)
        or _described(text, choices)
        or opening
        or _only_mention(text, choices)
    )


def _opening(text: str, choices: Choices) -> Mention | None:
    """An answer that the reply starts with."""
    preamble = _PREAMBLE.match(text)
    starts = [0, preamble.end() if preamble else 0]
    if re.match(r"A: \(?[B-J](?:[).\n]|$)", text):  # the "A:" that follows "Q:"
        del starts[0]
    at = next((at for at in starts if choices.one_at(text, at)), None)
    mention = None if at is None else choices.named_at(text, at)
    if not mention or mention.label is None:
        return mention
    if is_restated(text, mention) and len(_options_in(text, choices)) == 1:
        return mention
    if is_dismissed(text, mention) or walks_through(text, mention, choices):
        return None
    rest = text[mention.end : mention.end + cues.LOOK]
    if set(text.split()) == {mention.label}:
        return mention  # a small model may repeat its letter until it is cut off
    if not mention.by_text:
        if choices.numbered and not re.match(r"\W*(?:$|\n)|,? (?:because|since)", rest):
            return None  # the first step of a numbered list
        is_headed = text[mention.end - 1] in ")]"
    else:
        is_headed = mention.by_label
        if (
            not is_headed
            and rest[:1] == ":"
            and len(_options_in(text[: 2 * cues.LOOK], choices)) > 1
        ):
            return None  # each option in turn, without labels
    return mention if _ENDS_ANSWER.match(rest) or (is_headed and not _GOES_ON.match(rest)) else None


def _opening_statement(text: str, choices: Choices) -> Mention | None:
    """A first paragraph such as "The usual cause is B. Mumps."; what follows only explains it."""
    line, _, rest = text.partition("\n")
    link = _LINK_TO_LABEL.search(line, 0, cues.sentence_end(line, 0))
    mention = link and choices.named_at(line, link.end())
    if not (link and mention and mention.by_label and mention.by_text):
        return None
    is_whole = line[mention.end :] in ("", ".") and not cues.is_hypothetical(line, link.start())
    is_explained = not rest or _EXPLAINS.match(rest)
    is_chosen = (
        is_whole and is_explained and not _is_ranked_last(text, link.end(), mention, choices)
    )
    return mention if is_chosen else None


def _is_ranked_last(text: str, at: int, mention: Mention, choices: Choices) -> bool:
    """The least likely option is chosen only if that was asked, or by its label and unrivalled."""
    if choices.asks_least:
        return False
    clause = re.split(
        r"[;,] (?:and |but |while )?(?=the )", text[cues.sentence_start(text, at) : at]
    )
    is_least = _LEAST.search(clause[-1]) or _IS_LEAST.match(text, mention.end)
    return bool(is_least and (not mention.by_label or _LIKELIEST.search(text[-4 * cues.LOOK :])))


def _described(text: str, choices: Choices) -> Mention | None:
    """Claims such as "the most likely cause is B", "that leaves B" and "B is correct"."""
    links = list(cues.REMAINING.finditer(text))
    done = 0
    for cue in sorted(
        [*cues.DESCRIBED.finditer(text), *cues.CONCLUDING.finditer(text)], key=re.Match.end
    ):
        if cue.end() > done:
            done = cues.sentence_end(text, cue.end())
            links += cues.LINK.finditer(text, cue.end(), done)
    claims = list(subjects_of(cues.APPROVED, text, choices))
    for link in links:
        mention = choices.named_at(text, link.end())
        if not mention or cues.is_hypothetical(text, link.start()) or is_dismissed(text, mention):
            continue
        is_list = link[0] == ":" and (mention.reason == SEVERAL or _announces(text, link.end()))
        if not (is_list or walks_through(text, mention, choices)):
            claims.append(Claim(link.start(), mention))
    claims = [claim for claim in claims if not _is_ranked_last(text, *claim, choices)]
    if not claims:
        return None
    at, last = max(claims, key=lambda claim: claim.at)
    is_conclusion = cues.CONCLUDING.search(text, cues.sentence_start(text, at), at) or (
        last.by_label and cues.LINK.match(text, at) and "\n" not in text[last.end :]
    )
    if is_conclusion or all(claim.mention.label == last.label for claim in claims):
        return last
    return Mention(None, UNCLEAR)


def _announces(text: str, at: int) -> bool:
    """Whether a list of the options is due here, as after "let us consider each option:"."""
    lead = text[cues.sentence_start(text, max(0, at - 2)) : at]
    is_plan = re.search(r"(?i)\b(?:let's|let us|each|options are|analy[sz]e)\b", lead)
    return bool(is_plan or _ANNOUNCING.search(lead))


def _options_in(text: str, choices: Choices) -> dict[str | None, tuple[int, Mention]]:
    """Each option that the text names, with the first place; None stands for invalid ones."""
    found = list(choices.texts_in(text))
    covered = {at for start, mention in found for at in range(start, mention.end)}
    for marker in _LABELLED.finditer(text):
        at = marker.start()
        if (
            at not in covered
            and choices.one_at(text, at)
            and (mention := choices.named_at(text, at))
        ):
            found.append((at, mention))
    found.sort(key=lambda item: (item[1].by_label, -item[0]))
    return {mention.label: (at, mention) for at, mention in found}


def _affirmed(text: str, choices: Choices) -> Mention | None:
    """The one option that a text names, if the finished sentence around it casts no doubt on it."""
    found = _options_in(text, choices)
    if len(found) != 1:
        return None
    ((at, mention),) = found.values()
    start, end = cues.sentence_start(text, at), cues.sentence_end(text, mention.end)
    lead, rest = text[start:at], text[mention.end : end]
    if mention.by_label and rest in ("", ".") and _CLOSING_LINK.search(lead + text[at]):
        return mention  # "Atrophy is not seen in myopia (D)." concludes an "except" question
    letters = sum(len(w) for w in choices.texts.words.get(mention.label or "", []) if w.isalpha())
    # "No" and "20" turn up in any sentence, as "home" and "emergency" do in any advice.
    is_common = not _ONLY_NAMES.fullmatch(f"{lead}|{rest}") if choices.are_everyday else letters < 4
    is_doubted = cues.DOUBT.search(f"{lead} {rest}") or _is_ranked_last(text, at, mention, choices)
    is_finished = not rest or rest[-1] in ".!\n"
    return (
        None if (is_common and not mention.by_label) or is_doubted or not is_finished else mention
    )


def _conclusion(text: str, choices: Choices) -> Mention | None:
    """A closing sentence that draws a conclusion and gives one option's label."""
    start = cues.sentence_start(text, len(text) - 1)
    cue = cues.CONCLUDING.search(text, start)
    line = text[text.rfind("\n") + 1 :]
    if (first := choices.named_at(line, 0)) and first.by_label:  # alone, or an item of a list
        return first if line == first.label and text.endswith(f".\n\n{line}") else None
    if (bare := choices.whole(text[cue.end() if cue else start :])) and bare.by_label:
        return bare
    mention = cue and _affirmed(text[start:], choices)
    return mention if mention and mention.by_label else None


def _only_mention(text: str, choices: Choices) -> Mention | None:
    """A short reply that affirms one option and speaks of no other."""
    is_short = len(text) < 2 * cues.LOOK + choices.texts.reach
    return (
        _affirmed(text, choices) if is_short and not re.search(r"\n\W{0,3}\w[).]", text) else None
    )
