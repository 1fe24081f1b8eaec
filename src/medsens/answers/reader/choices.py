"""Recognises the option that is named at one place in a text, by label, by text or by both."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from medsens.answers.outcomes import CONTRADICTION, NOT_AN_OPTION, SEVERAL, UNCLEAR
from medsens.answers.reader.cues import REVISION
from medsens.answers.reader.texts import EVERYDAY, TOKEN, OptionTexts

_NOUN = r"(?i:(?:(?:option|choice|letter|answer|statement|alternative|number)s?\b ?){1,2}[:#]? ?)"
_NAME = r"(?i:[ivx]{2,4})|[A-Za-z]|\d\d?"
_LABEL = re.compile(
    rf"""(?P<noun>{_NOUN})?(?:[(\["'] ?)?(?P<name>{_NAME})"""
    r"(?![\w+%]|['/]\w\w|'[a-z]|-\w|(?<=\d)[.,:]\d|\.[a-z]\.)"  # B12, D-dimer, 2.5, i.e.
    r"""(?P<close> ?[)\]]|["'])?"""
)
_LABEL_AFTER_TEXT = re.compile(
    rf"""["']?(?: \([^()\n]{{2,40}}\))??(?: ?[(\[]{_NOUN}?({_NAME})[)\]]"""
    rf"|(?:, | - |,? (?:which is|i\.e\.,?) ){_NOUN}({_NAME})(?=\.|$))"
)
_FILLER = re.compile(
    r"""[\s:=>#.,"'(\[{|•→✅✓✔]|-(?!\d)|(?:most likely|likely|probably|clearly|definitely"""
    r"|thus|then|indeed|actually|still|simply|obviously|certainly|going to be|is|it is|it's|either"
    r"|therefore|both|that|to|the|an|(?-i:a(?= )|A(?= [a-z])))\b",
    re.IGNORECASE,
)
_GAP = re.compile(
    r"""(?:[ .:,;="'(\[]|-(?!\d)){0,6}(?:(?:which is|that is|i\.e\.|namely),? )?["']?"""
)
_PHRASE_END = re.compile(
    r""" ?(?:$|[\n.,;:!?()\[\]}"'<|]|-[ -])| (?:because|since|as|due|given|which|based|here|and"""
    r"|or|but|is|are|rather|seems|appears|would|fits|best|for|in|with|although|though|if|not|so)\b"
)
_FULL_STOP = re.compile(r"""["')\]]{0,3} ?(?:$|[\n.;!}<]|,? ?because\b|, (?:as|since|which)\b)""")
_JOINER = re.compile(
    r"""[."')\]]{0,3}(?P<by>,? ?(?:\(?(?:and/or|and|or|as well as|possibly|maybe|perhaps)"""
    r"(?: possibly| maybe| perhaps| also)?,? |[&/+>|] ?)|[,;] ?|\n\n?(?:- )?| )",
    re.IGNORECASE,
)
_GLOSS = re.compile(
    r"(?:[).:,]? ?\([^()\n]{1,80}\)|[).:]? [^\n.;]{1,80}?(?=,? (?:and|or) \(?\w[).]))"
)
_VERB = re.compile(
    r"""["')]{0,2},? (?:is|was|would|can|cannot|could|does|do|has|have|may|might|being|causes?"""
    r"|fits best|(?:are|were)(?! (?:\w+ )?(?<!not )(?:correct|true|right)))\b"
)
_NAMED_BY_LETTER = re.compile(
    r" (?:cell|lymphocyte|fib(?:er|re)|wave|vitamin|antigen|protein|peptide|symptom|scan|virus"
    r"|chain|dimer|reactive|group|type|band|complex|delta|alpha|beta|diff|coli|section|spine|ray)"
)
_KIND_OF_CARE = re.compile(r"(?i) (?:care|visit|review|appointment|level|category)\b")
_PREFIXED = re.compile(r"(?i)(?:\w\w-|\b(?:non|semi|less) )$")  # "non-urgent" is not "urgent"
_CATCH_ALL = re.compile(r"(none|all) of (?:the above|these|the options)\b", re.IGNORECASE)


class Mention(NamedTuple):
    label: str | None  # None where what is named is invalid
    reason: str = ""
    end: int = 0
    by_label: bool = False
    by_text: bool = False
    from_working: bool = False


class Choices:
    def __init__(self, options: Mapping[str, str], are_levels: bool) -> None:
        self.are_levels = are_levels  # their words count only as a whole phrase
        self.options, self.labels = options, list(options)
        self.texts = OptionTexts(options)
        self.numbered = any(label.isdecimal() for label in options)
        self._by_name = {label.upper(): label for label in options}

    def named_at(self, text: str, at: int) -> Mention | None:
        """What is named from `at` on, past words such as "most likely"; several are invalid."""
        for _ in range(16):
            if mention := self.one_at(text, at):
                return self._with_what_follows(text, mention)
            filler = _FILLER.match(text, at)
            if not filler:
                break
            at = filler.end()
        return None

    def whole(self, value: str) -> Mention | None:
        """The option that a value names and does no more than gloss, as "C (see a GP)" does."""
        mention = self.named_at(value, 0)
        rest = value[mention.end :] if mention else ""
        is_closed = re.match(
            r"\. |(?: \(| ?[-:] ).{0,60}$" if mention and mention.by_label else r"\. ", rest
        )
        return mention if len(rest) < 2 or (is_closed and not REVISION.search(rest)) else None

    def one_at(self, text: str, at: int) -> Mention | None:
        if text[at : at + 1] in " \n:=":
            return None
        by_label = self._label_at(text, at)
        labels, end = self.texts.at(text, at)
        if not labels or (by_label and by_label.by_text and by_label.end >= end):
            return by_label
        is_longer = not by_label or TOKEN.search(text, by_label.end, end)
        is_recased = (
            by_label
            and text[at:end] != by_label.label
            and text[at:end] in self.texts.shown.values()
        )
        if by_label and by_label.label and not is_longer and not is_recased:
            # A bare letter is taken as the label that was asked for; a bare number may be either.
            is_both = text[at : by_label.end].isdecimal() and by_label.label not in labels
            return Mention(None, SEVERAL, end) if is_both else by_label
        return self._by_text(text, labels, end) or by_label

    def texts_in(self, text: str) -> Iterator[tuple[int, Mention]]:
        """Every place where an option's text stands, with its start."""
        end = 0
        for token in TOKEN.finditer(text):
            is_prefixed = _PREFIXED.search(text, max(0, token.start() - 6), token.start())
            if token.start() >= end and self.texts.may_start(token[0]) and not is_prefixed:
                labels, stop = self.texts.at(text, token.start())
                if labels and (mention := self._by_text(text, labels, stop)):
                    end = mention.end
                    yield token.start(), mention

    def _by_text(self, text: str, labels: list[str], end: int) -> Mention | None:
        word, *more = self.texts.words[labels[0]]
        is_slight = not more and (word in EVERYDAY or len(word) < 3 or word[0].isdecimal())
        if self.are_levels and (noun := _KIND_OF_CARE.match(text, end)):
            end = noun.end()
        if (is_slight or self.are_levels) and not _PHRASE_END.match(text, end):
            return None
        after = _LABEL_AFTER_TEXT.match(text, end)
        if after and (label := self._by_name.get((after[1] or after[2]).upper())):
            if label in labels:
                return Mention(label, "", after.end(), by_label=True, by_text=True)
            return Mention(None, CONTRADICTION, after.end(), by_label=True, by_text=True)
        if len(labels) > 1:
            return Mention(None, SEVERAL, end, by_text=True)
        return Mention(labels[0], end=end, by_text=True)

    def _label_at(self, text: str, at: int) -> Mention | None:
        match = _LABEL.match(text, at)
        if not match:
            return None
        name, end = match["name"], match.end()
        label = self._by_name.get(name.upper())
        is_marked = bool(match["noun"] or match["close"])
        gap = _GAP.match(text, end)
        after = gap.end() if gap else end
        labels, text_end = self.texts.at(text, after)
        if label in labels and (is_marked or name != "a" or after > end + 1):
            return Mention(label, end=text_end, by_label=True, by_text=True)
        stands_alone = _FULL_STOP.match(text, end) or text[end : end + 1] in ",:"
        if not (is_marked or stands_alone or _is_unmarked_label(name, text, end)):
            return None
        if label is None:
            is_label = name.isdecimal() if self.numbered else name.isupper()
            is_label &= len(name) == 1 or self.numbered or "II" in self._by_name
            is_sure = is_label and (is_marked or stands_alone)
            return Mention(None, NOT_AN_OPTION, end, by_label=True) if is_sure else None
        if labels and self.texts.words[label] != self.texts.words[labels[0]]:
            if _FULL_STOP.match(text, text_end):
                return Mention(None, CONTRADICTION, text_end, by_label=True, by_text=True)
            if text[end] not in ".,;":  # another option's text may gloss it, or open a remark
                return Mention(None, UNCLEAR, text_end, by_label=True, by_text=True)
        catch_all = _CATCH_ALL.match(text, after)
        if catch_all and _FULL_STOP.match(text, catch_all.end()):
            near = {"none", "neither", "no"} if catch_all[1].lower() == "none" else {"all", "both"}
            if not near & set(self.texts.words[label]):
                return Mention(None, CONTRADICTION, catch_all.end(), by_label=True, by_text=True)
        return Mention(label, end=end, by_label=True)

    def _with_what_follows(self, text: str, first: Mention) -> Mention:
        gloss = _GLOSS.match(text, first.end)
        for end in (first.end, *([gloss.end()] if gloss else [])):
            joiner = _JOINER.match(text, end)
            second = self.one_at(text, joiner.end()) if joiner else None
            if (
                joiner
                and second
                and second.label != first.label
                and self._is_another(text, first, joiner, second)
            ):
                return first._replace(label=None, reason=SEVERAL, end=second.end)
        return first

    def _is_another(
        self, text: str, first: Mention, joiner: re.Match[str], second: Mention
    ) -> bool:
        """A second answer, as against the subject of a new clause ("B, and A is wrong")."""
        by = joiner["by"]
        if by.strip(" \n-"):
            is_new_sentence = joiner[0].startswith(".") and not re.search(
                r"(?i)or\b|maybe|possibly", by
            )
            opens_clause = by[0] in ",;" or (
                by == " and " and not text.startswith(" are", second.end)
            )
            return not (is_new_sentence or (opens_clause and _VERB.match(text, second.end)))
        # With only a space or a line between them, they must read as items of one list.
        is_item = _FULL_STOP.match(text, second.end) or self.one_at(text, second.end + 1)
        return bool(is_item and second.label and first.by_text == second.by_text)


def choices_of(options: Mapping[str, str], are_levels: bool = False) -> Choices:
    return _choices(tuple(options.items()), are_levels)


@lru_cache(maxsize=2**12)
def _choices(options: tuple[tuple[str, str], ...], are_levels: bool) -> Choices:
    return Choices(dict(options), are_levels)


def _is_unmarked_label(name: str, text: str, end: int) -> bool:
    """Whether a lone letter is a label, unlike those of "A patient", "B cells" and "I think"."""
    rest = text[end : end + 20]
    if _PHRASE_END.match(text, end) or re.match(r" ?[^\w\s-]| [B-J]\b", rest):
        return name.isalpha() or bool(_PHRASE_END.match(text, end))
    starts_sentence = name == "I" or (name == "A" and not text.endswith(" is A", 0, end))
    return name.isupper() and not starts_sentence and not _NAMED_BY_LETTER.match(rest)
