"""Which of the figures in a reply is its result. Working and remarks have figures too."""

import operator
import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Generic, NamedTuple, TypeVar

from medsens import sentences
from medsens.answers.keys import asked_in
from medsens.answers.outcomes import SEVERAL, UNCLEAR
from medsens.answers.quantities.dates import dates_in
from medsens.answers.reader import cues
from medsens.answers.reader.choices import Mention
from medsens.answers.reader.reading import Reading, read_with
from medsens.answers.reader.understood import LINK, is_understood

T = TypeVar("T")

_LONGEST, _LONGEST_SENTENCE = 16_000, 800  # characters; the bounds keep the reading linear
_FUNCTION_WORDS = (
    "the what which how many much his her their this that patient should would using based for and "
    "are was does have has terms with from child man woman you your"
)
_COMPUTED = re.compile(
    r"(?:[=≈→]|\b(?:so|i\.e\.|gives|equals|equal to|comes to|round\w*)(?!\w))\D{0,30}$"
)
_GENERAL = re.compile(r"\b(?:total|result|scores?|dose|give|take|final|round\w*)\b", re.IGNORECASE)
_CLOSES = re.compile(
    r"\W*(?:therefore|thus|hence|so|final\w*|total|result|in (?:summ|concl))", re.I
)
# The figure is denied, supposed or only compared with.
_ASIDE = re.compile(
    r"(?:\b(?:not|never|cannot|rather than|instead of|whether|normal(?:ly)?|reference|threshold"
    r"|cut-?off|whereas|compared|alternatively|baseline|previous(?:ly)?)\b|n't\b)[^,;]{0,40}$"
    r"|(?:\b(?:below|above|under|over|than|least|within|out of)|[<>≤≥±]=?|\+/-) ?$"
    r"|\b(?:if|had|unless)\b.*\bwould\b|\d of $"
    r"|\d.*\bwith (?:(?!and |or |then )[a-z]+ ){1,3}$",
    re.IGNORECASE,
)
_ASIDE_AFTER = re.compile(
    r" (?:would|is (?:not|wrong|too)|(?:or|and) (?:more|less|higher|lower|above|below))\b"
)


class Figure(NamedTuple, Generic[T]):
    value: T
    lead: str  # its sentence, up to it
    sentence: int  # from 0
    is_alone: bool  # the sentence says nothing else

    @property
    def opens(self) -> bool:
        """Whether the reply gives it first, before any sum."""
        return self.sentence == 0 and not re.search(r"[ (]\d.*[=≈]", self.lead)


def statements(text: str) -> list[str]:
    """Sentences without their numbering. A line that goes on with a sum joins the one before."""
    text = text[-_LONGEST:]
    text = re.sub(r"(?mi)^[#> ]*(?:[-•] (?=\D))?(?:step \d+[.):]?|\d\d?[.)](?= \D))? *", "", text)
    text = re.sub(r"\n+(?=[=≈])|(?:(?<=[:=])|(?<= is))\n+(?=-?\d)", " ", text)
    return [sentence[-_LONGEST_SENTENCE:] for sentence in sentences.split(text)]


def is_aside(lead: str, tail: str) -> bool:
    return bool(_ASIDE.search(lead[-cues.LOOK :]) or _ASIDE_AFTER.match(tail))


def result_of(
    figures: Sequence[Figure[T]], stem: str, same: Callable[[T, T], bool]
) -> tuple[Mention, T | None]:
    """How the result was found, and its value; None where nothing singles one out."""
    for one, other in pairwise(figures[:3]):
        is_offered = one.sentence == other.sentence and re.search(r"\bor $", other.lead)
        if is_offered and not same(one.value, other.value):
            return Mention(None, SEVERAL if len(figures) == 2 else ""), None
    if result := _result(figures, stem, same):
        return Mention(None, from_working=not result.opens), result.value
    return Mention(None), None


def _result(
    figures: Sequence[Figure[T]], stem: str, same: Callable[[T, T], bool]
) -> Figure[T] | None:
    figures = _ends_of_sums(figures)
    if all(same(figures[0].value, other.value) for other in figures[1:]):
        is_put = any(LINK.search(one.lead) or one.sentence == 0 or one.is_alone for one in figures)
        return next(f for f in figures if f.sentence == figures[-1].sentence) if is_put else None
    question = asked_in(stem).partition("?")[0]
    ranks = [_rank(figure, question, figure is figures[-1]) for figure in figures]
    named = [figure for figure, rank in zip(figures, ranks, strict=True) if rank]
    if not named:
        linked = [figure for figure in figures if LINK.search(figure.lead)]
        return linked[-1] if linked and _COMPUTED.search(linked[-1].lead) else None
    *tied, best = (one for one, rank in zip(figures, ranks, strict=True) if rank == max(ranks))
    later = [one for one in figures[figures.index(best) :] if not same(one.value, best.value)]
    is_total = re.search(r"(?i)\btotal \w\w $", named[-1].lead) and named[-1] is figures[-1]
    if _CLOSES.match(best.lead) or best.is_alone:
        return best
    if best.opens and not (tied or is_total):
        return None if any(_CLOSES.match(one.lead) and one in named for one in later) else best
    if is_total or _CLOSES.match(named[-1].lead):
        return named[-1]
    is_repeated = sum(same(one.value, best.value) for one in figures) > 1
    is_worked = is_repeated or _COMPUTED.search(best.lead)
    has_rival = any(not same(one.value, best.value) for one in tied)
    goes_on = any(_COMPUTED.search(one.lead) or one in named for one in later)
    return None if goes_on or (has_rival and not is_worked) else best


def _ends_of_sums(figures: Sequence[Figure[T]]) -> list[Figure[T]]:
    """Of "a = b ≈ c", only c. Each other figure's lead starts after the figure before it."""
    kept: list[Figure[T]] = []
    cuts = [0]
    for figure in figures:
        is_next = kept and kept[-1].sentence == figure.sentence
        if is_next and _COMPUTED.search(figure.lead[-cues.LOOK :]):
            kept.pop()
        else:
            cuts.append(cuts[-1] + len(kept[-1].lead) if is_next else 0)
        kept.append(figure._replace(lead=figure.lead[cuts[-1] :]))
    return kept


def _rank(figure: Figure[T], question: str, is_last: bool) -> float:
    """How far its lead names what was asked: in the question's words, or by their initials."""
    if figure.is_alone and (is_last or figure.sentence == 0):
        return len(question) + 1
    if not LINK.search(figure.lead[-cues.LOOK :]) or re.fullmatch(r"An? \w+ of ", figure.lead):
        return 0
    lead = ":".join(figure.lead.split(":")[-2:])
    words = re.findall(r"[^\W_]+", question.lower())
    own = {word[:5] for word in re.findall(r"[^\W_]+", lead.lower())}
    shared = {at for at, word in enumerate(words) if word[:5] in own}
    initials = "".join(word[0] for word in words)
    for short in re.findall(r"\b(?:[A-Z][a-z]?){2,5}\b", lead):
        letters = re.sub("[a-z]", "", short).lower()
        if (at := initials.find(letters)) >= 0:
            shared.update(range(at, at + len(letters)))
    telling = {words[at] for at in shared if len(words[at]) > 2} - {*_FUNCTION_WORDS.split()}
    return len(telling) or bool(_GENERAL.search(lead[-30:]) or _CLOSES.match(lead)) / 2


def read_date(response: str, stem: str, day_first: bool | None) -> Reading:
    """The answer is in ISO form. `day_first` is None where the order is not known."""
    given = {found.day for found in dates_in(stem, day_first)} - {None}

    def find(text: str, stated: bool) -> Mention | None:
        figures = [
            Figure(day, said[:start], number, len(said) < end - start + 3)
            for number, said in enumerate(statements(text)[: 1 if stated else None])
            for day, start, end in dates_in(said, day_first)
            if not is_aside(said[:start], said[end:]) and (day not in given or len(text) < 30)
        ]
        mention, day = result_of(figures, stem, operator.eq) if figures else (None, None)
        leads = {figure.value: figure.lead for figure in figures}
        if mention and day and is_understood(leads[day], "", stem):
            return mention._replace(label=day.isoformat())
        return mention and Mention(None, mention.reason or UNCLEAR)

    return read_with(response, find, lambda value: find(value, True) if len(value) < 30 else None)
