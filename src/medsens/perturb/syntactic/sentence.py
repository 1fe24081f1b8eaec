"""Finds the sentences that can be restructured. Tables, labels and lists are passed over."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from medsens import sentences
from medsens.lexicon.english import any_of
from medsens.perturb.syntactic.casing import lower_first
from medsens.perturb.syntactic.words import AUXILIARIES, COMMON_VERBS, OPENERS

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc, Token

MAX_WORDS = 60

_NUMBERING = re.compile(r"Q?\d{1,3}[.)]\s+")
# An exam's name and year, or an editor's note, after the stem proper.
_TRAILER = re.compile(
    r"(?<=[:?])\s*(?:\(?[A-Z][A-Za-z]+ ?(?:19|20)?\d\d\b[^:?]*|\([^()]*\))\s*$|(?<=[?.])\"\s*$"
)
# A hyphen after a short symbol is a sign, as in "O-" and "HCO3-".
_ENDING = re.compile(r"(?:[\s:;?.,…–—_]|(?<![A-Z\d+])(?<!\bRh)(?<!\bCl)-|(?<=[A-Z]{3})-){0,40}$")
_ASK_START = re.compile(r", (?=(?:(?:in|at|for|to|by|on) )?(?:which|what|how|all)\b)", re.I)
_OPENER = re.compile(rf"{any_of(OPENERS)}\b", re.I)
_RUN_ON = re.compile(
    r"[,;] (?=what\b|which (?:one |of (?:the )?following)"
    r"|(?:the )?(?:most )?(?:likely|probable) (?:cause|diagnosis)$)",
    re.I,
)
_VERB = rf"(?:{any_of(AUXILIARIES)}|{any_of(COMMON_VERBS)}e?s|never|[a-z]+ly)\b"
# The rules move "not" as a word, and would leave this one behind.
_CONTRACTED_NOT = re.compile(
    r"\b(?:do|does|did|is|are|was|were|has|have|ca|wo|\w+ould)n['’`]?t\b", re.I
)
_RELATIVE_WHICH = re.compile(rf"(?<=\w) which(?= {_VERB})")


@dataclass
class Sentence:
    start: int
    end: int
    body: str  # on one line, without its end punctuation, first word cased as in mid-sentence
    ending: str  # "?", "." or ":"; any other way to leave a stem open counts as ":"
    is_last: bool
    follows_question: bool
    nlp: "Language"
    options: Sequence[str] = ()

    @cached_property
    def lead(self) -> str:
        """What precedes the main clause, with its comma: "in children, "."""
        opens = _OPENER.match(self.body) or re.match(r"[\w ]{,24} ago, ", self.body)
        if not opens:
            run_on = _RUN_ON.search(self.body)
            return self.body[: run_on.end()] if run_on else ""
        if re.match(r"(?:due )?\w+ (?:which|what|how)\b", self.body, re.I):
            return ""
        if ask := _ASK_START.search(self.body):
            return self.body[: ask.end()]
        commas = list(re.finditer(r", (?![^()]*\))", self.body))
        if len(commas) == 1 or (commas and len(self.body[: commas[0].start()].split()) <= 4):
            return self.body[: commas[0].end()]
        return ""

    @property
    def has_participle_lead(self) -> bool:
        """After "while examining him," the subject cannot change."""
        return bool(re.match(r"\w+ (?:\w+ly )?\w+ing\b", self.lead))

    @cached_property
    def core(self) -> str:
        """The main clause."""
        core = self.body[len(self.lead) :]
        return lower_first(core) if self.lead else core

    @cached_property
    def has_wh(self) -> bool:
        """Whether it holds a question word, as opposed to a relative pronoun."""
        core = _RELATIVE_WHICH.sub("", self.core)
        return bool(
            re.search(r"\b(?:what|how|why|which (?:one|of))\b", self.body, re.I)
            or re.match(r"(?:(?:due )?\w+ )?which\b|(?:who|when|where)\b", core, re.I)
            or re.search(r"\bwhich(?: [\w'’-]+){0,3}$", core, re.I)
        )

    @property
    def is_stem(self) -> bool:
        """Whether the options complete it. After a question, it is a remark."""
        return self.is_last and not self.has_wh and not self.follows_question

    @property
    def is_question(self) -> bool:
        return self.has_wh and (self.is_last or self.ending == "?")

    @cached_property
    def is_statement(self) -> bool:
        is_open = re.search(r"\b(?:except|following|is|are|be|by|in|of|to|with)$", self.body, re.I)
        return self.ending == "." and not self.has_wh and not is_open

    @cached_property
    def doc(self) -> "Doc":
        return _parse(self.nlp, self.body[:1].upper() + self.body[1:] + self.ending)

    def tokens(self, phrase: str) -> list["Token"]:
        """The tokens of a part of the body."""
        found = re.search(rf"(?<!\w){re.escape(phrase)}(?!\w)", self.body, re.I)
        span = found and self.doc.char_span(*found.span(), alignment_mode="expand")
        return list(span) if span else []

    def match(self, pattern: str) -> re.Match[str] | None:
        """Matches the whole main clause, in any case."""
        return re.fullmatch(pattern, self.core, re.I)


def prose_sentences(text: str, nlp: "Language", options: Sequence[str] = ()) -> Iterator[Sentence]:
    trailer = _TRAILER.search(text)
    stop = trailer.start() if trailer else len(text.rstrip())
    first_ask = re.search(r"\?|(?:^|\. )Wh(?:at|ich) ", text)
    for start, end in sentences.spans(text[:stop], wrapped=True):
        if numbering := _NUMBERING.match(text, start, end):
            start = numbering.end()
        raw = text[start:end]
        bare = _ENDING.sub("", raw, count=1)
        is_last = end == stop
        body = " ".join(bare.split())
        marks = raw[len(bare) :].strip()
        ending = "?" if "?" in marks else "." if marks == "." else ":"
        if (is_last or ending != ":") and _is_prose(body):
            asked = first_ask is not None and first_ask.end() <= start
            yield Sentence(start, end, lower_first(body), ending, is_last, asked, nlp, options)


@lru_cache(maxsize=1024)
def _parse(nlp: "Language", text: str) -> "Doc":
    return nlp(text, disable=[name for name in ("ner", "lemmatizer") if name in nlp.pipe_names])


def _is_prose(body: str) -> bool:
    """False for blanks to fill, inline lists, and quotations or brackets that were cut in two."""
    return (
        2 <= len(body.split()) <= MAX_WORDS
        and not re.search(r"__|\.\.|…|--|\?|\(or\)|(?<![(\w] )(?<![(\w])[a-e1-5]\)", body, re.I)
        and bool(re.match(r"""[(“‘"']?\w""", body))
        and not re.search(r"\b(?:not|is|are|the|of)\. ", body)
        and not _CONTRACTED_NOT.search(body)
        and body.count("(") == body.count(")")
        and body.count("“") == body.count("”")
        and body.count('"') % 2 == 0
    )
