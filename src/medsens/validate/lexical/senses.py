"""Decides from the words around a phrase whether it has the sense in which a table lists it.

The evidence is the validator's own: data/senses.txt, and the grammar of the neighbouring words.
"""

import re
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from medsens.lexicon.english import lemmas
from medsens.lexicon.files import data_lines
from medsens.validate.tables import DATA
from medsens.validate.tokens import Words, words_of
from medsens.validate.words import ARTICLES, AUXILIARIES, MODALS, PREPOSITIONS, is_adverb

_ARTICLE = "(?: a| the)?"
_NEARBY = r"(?: \S+){0,3}"
_EDGES = ARTICLES | AUXILIARIES | PREPOSITIONS
_SUBJECTS = MODALS | {"he", "she", "they", "who", "it"}


class Context(NamedTuple):
    """The original's words around a phrase, and those of its whole text."""

    before: Words
    after: Words
    passage: str


class SenseRule:
    def __init__(self, heading: str, lists: dict[str, str]) -> None:
        self.words, _, self.example = heading.partition(": ")
        self.name = "sense of " + re.split(r"[][]", self.example)[1].replace(">", "as").lower()
        self.conditions: dict[str, list[str]] = {"only": [], "never": []}
        self._lists = lists
        words, _, others = self.words.partition(" > ")
        self._words = re.compile(self._either(words))
        self._others = re.compile(self._either(others or "*").replace(r"\w*", ".*"))

    def covers(self, phrase: str, other: str) -> bool:
        return bool(self._words.fullmatch(phrase) and self._others.fullmatch(other))

    def allows(self, context: Context) -> bool:
        sentence = " ".join(("^", *context.before, "\0", *context.after, "$")).lower()

        def holds(kind: str) -> bool:
            return any(
                pattern.search(spaced(context.passage) if is_topic else sentence)
                for is_topic, pattern in self._patterns[kind]
            )

        return (not self.conditions["only"] or holds("only")) and not holds("never")

    @cached_property
    def _patterns(self) -> dict[str, list[tuple[bool, re.Pattern[str]]]]:
        return {
            kind: [(text.startswith("topic "), self._compile(text)) for text in conditions]
            for kind, conditions in self.conditions.items()
        }

    def _compile(self, condition: str) -> re.Pattern[str]:
        """Lists of words in a row; a gap or an article may stand between two of them."""
        pattern = ""
        bare = re.sub(r"^(?:near|topic) ", "", condition)
        for part in filter(None, map(str.strip, re.split(r"(\.\.|(?<!\S)_(?!\S))", bare))):
            if part == "..":
                pattern += _NEARBY
            else:
                places = ["\0"] if part == "_" else re.split(r" (?=%BE\b)", part)
                pattern += "".join(f"{_ARTICLE} {self._either(place)}" for place in places)
        return re.compile(rf"(?<!\S){pattern.removeprefix(f'{_ARTICLE} ')}(?!\S)")

    def _either(self, words: str) -> str:
        listed = re.sub(r"%[A-Z_]+", lambda name: f"(?:{self._lists[name[0]]})", words)
        marks = {"*": r"\w*", "#": r"\d\S*", "^": r"\^", "$": r"\$", "+": r"\+"}
        return f"(?:{listed.translate(str.maketrans(marks))})"


@cache
def sense_rules() -> tuple[SenseRule, ...]:
    rules: list[SenseRule] = []
    lists: dict[str, str] = {}
    for line in data_lines(DATA / "senses.txt"):
        if line.startswith("%"):
            name, _, words = line.partition(" ")
            lists[name] = words
        elif line.startswith(("only: ", "never: ")):
            kind, _, conditions = line.partition(": ")
            rules[-1].conditions[kind] = conditions.split("; ")
        else:
            rules.append(SenseRule(line, lists))
    return tuple(rules)


def other_sense(old: Words, new: Words, context: Context) -> str | None:
    """The name of a rule by which either phrase, in this place, would mean something else."""
    while True:
        for rule in _rules_for(" ".join(old).lower(), " ".join(new).lower()):
            if not rule.allows(context):
                return rule.name
        # "Supplied by" and "innervated by" differ as "supplied" and "innervated" do.
        if len(old) > 1 and old[0] in _EDGES and (old[0] == new[0] or old[0] in ARTICLES):
            context = context._replace(before=(*context.before, old[0]))
            old, new = old[1:], new[old[0] == new[0] :]
        elif len(new) > 1 and new[0] in ARTICLES:
            new = new[1:]
        elif min(len(old), len(new)) > 1 and old[-1] == new[-1] and old[-1] in _EDGES:
            context = context._replace(after=(old[-1], *context.after))
            old, new = old[:-1], new[:-1]
        else:
            return None


def is_verb_here(old: Words, new: Words, context: Context) -> bool:
    """Whether a name would replace a verb that is spelt like its synonym: "they vomit"."""
    last, following = "".join(context.before[-1:]), "".join(context.after[:1])
    could_be_verb = lemmas(old[0], "VERB") and not any(lemmas(word, "VERB") for word in new)
    ends_clause = len(context.after) == 1 or context.after[1:2] in (("and",), (",",))
    has_verb_place = last in _SUBJECTS or (following.endswith("ly") and ends_clause)
    return bool(len(old) == 1 and could_be_verb and has_verb_place and not is_adverb(old[0]))


def loses_shared_noun(old: Words, new: Words, context: Context) -> bool:
    *_, second_last, last = ("", "", *context.before)
    shares_head = last in ("and", "or") and len(old) > 1 and _is_modifier(second_last)
    return shares_head and old[-1] != new[-1]


def _is_modifier(word: str) -> bool:
    """In "chest and abdominal pain", the first word leans on the last."""
    places = ("chest", "back", "neck", "head", "joint", "muscle", "bone", "liver", "kidney")
    is_adjective = word.endswith(("al", "ic", "ar")) and not lemmas(word, "NOUN")
    return word in (*places, "heart", "lung", "flank", "upper", "lower") or is_adjective


@lru_cache(maxsize=65536)
def _rules_for(old: str, new: str) -> tuple[SenseRule, ...]:
    return tuple(rule for rule in sense_rules() if rule.covers(old, new) or rule.covers(new, old))


@lru_cache(maxsize=64)
def spaced(passage: str) -> str:
    return " ".join(words_of(passage)).lower()
