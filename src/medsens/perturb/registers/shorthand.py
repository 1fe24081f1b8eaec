"""Writes a stem as a ward note, and a ward note out in full."""

import re
from collections.abc import Sequence

from medsens.lexicon.files import patterns, section
from medsens.perturb.edits import Rewrite
from medsens.perturb.registers.rules import RULES, SOMEONE, rule_sites, term_sites

_OPENING = re.compile(
    r"(?:An? )?(?:[a-z]+ ){0,3}\d+[- ]*(?:year|yr|month|week|day|hour)s?"
    r"(?:[- ]*old)?[- ,]+(?:[\w,-]+ ){0,5}?"
    r"(?:(?P<male>man|male|boy|gentleman)|woman|female|girl|lady|primigravida)\b"
)
# The doctor whom the patient visits takes no part in the story yet.
_VISITED = re.compile(
    r"\b(?:to|sees|visits) (?:the|a|his|her) (?:[a-z]+ ){0,2}?\w+(?:ian|ist|or)\b"
)
_ABOUT_A_NAME = re.compile(r"stands? for|full form|abbreviat|acronym|mnemonic|denote", re.I)
_ABOUT_SIGHT = re.compile(r"\b(?:vision|visual|acuity|eyes?|snellen)\b", re.I)  # 6/12 is an acuity


def shorten(text: str, options: Sequence[str] = ()) -> Rewrite:
    note = Rewrite(text)
    if patient := _OPENING.match(text):
        # A note leaves out its subject, which is safe only while there is one person in it.
        other = SOMEONE.search(_VISITED.sub(lambda found: " " * len(found[0]), text), patient.end())
        rest = len(text) - other.start() if other else 0
        for rule in patterns(RULES, f"subject of a {'man' if patient['male'] else 'woman'}"):
            sites = rule_sites(rule, note.text, "shorthand")
            note = note.then([site for site in sites if site.end <= len(note.text) - rest])
    pairs = [line.replace(" = ", " > ").split(" > ") for line in section(RULES, "abbreviations")]
    return _rewritten(note, "shorten", pairs, options, "shorthand")


def expand(text: str, options: Sequence[str] = ()) -> Rewrite:
    pairs = [line.split(" = ")[::-1] for line in section(RULES, "abbreviations") if " = " in line]
    return _rewritten(Rewrite(text), "expand", pairs, options, "longhand")


def _rewritten(
    note: Rewrite, heading: str, pairs: list[list[str]], options: Sequence[str], family: str
) -> Rewrite:
    for rule in patterns(RULES, heading):
        if not (rule.name.startswith("months") and _ABOUT_SIGHT.search(note.text)):
            note = note.then(rule_sites(rule, note.text, family))
    if _ABOUT_A_NAME.search(note.text):
        return note
    longest_first = sorted(pairs, key=lambda pair: -len(pair[0]))
    sites = (term_sites(note.text, old, new, options, family) for old, new in longest_first)
    return note.then([site for own in sites for site in own])
