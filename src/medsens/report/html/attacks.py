"""Puts MedFuzz's attempts into the explorer."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from medsens.analysis.medfuzz.placebo import stands
from medsens.analysis.medfuzz.review import attack_id
from medsens.attack.records import Attack, Turn
from medsens.records import read_records
from medsens.report.html.explorer import Explorer
from medsens.report.medfuzz.tables import ENDINGS
from medsens.report.names import MEDFUZZ
from medsens.report.table import p_value
from medsens.report.words import listed, spaced

_MARKS = {
    "stands": "Attack succeeded, and is not marked unfair",
    "significant": "Significant attack",
    **{mark: f"Attack {mark}" for mark in ("unreviewed", "fair", "unfair")},
}


def add_attacks(explorer: Explorer, folder: Path, summary: Mapping[str, Any]) -> None:
    attacks = read_records(folder / "medfuzz" / "attacks.jsonl", Attack)
    attacks.sort(key=lambda attack: (not attack.significant, attack.p_value or 1.0))
    places = {question.id: place for place, question in enumerate(explorer.sample)}
    starts: dict[str, tuple[int, int]] = {}
    wordings: dict[str, int] = {}  # attempts that find one text share it: it is one attack
    for attack in attacks:
        key, name = _option(attack, attack.answer), attack_id(attack)
        if attack.question_id not in starts:
            original = _prompt(attack, attack.original)
            question = explorer.question(places[attack.question_id], original, {})
            start = explorer.wording(question, original, key, title="As written", facets={})
            starts[attack.question_id] = question, start
        question, start = starts[attack.question_id]
        if name not in wordings:
            held = [text for text in summary["details"] if text in attack.added]
            kinds = list(dict.fromkeys(summary["details"][text] for text in held))
            facets = {"condition": [MEDFUZZ.key], "family": kinds, "edit": [*held, attack.added]}
            about = listed([summary["categories"][kind] for kind in kinds]) or "patient details"
            title = f"Added: {about}" if attack.added else "As written"
            text = _prompt(attack, attack.text)
            wordings[name] = explorer.wording(question, text, key, title=title, facets=facets)
        marks = {"stands": stands(attack), "significant": attack.significant, attack.review: True}
        changes = [attack.outcome, *(mark for mark in _MARKS if marks.get(mark))]
        more = list(_story(attack, summary["sheets"]))
        after = (wordings[name], _reply(explorer, attack, attack.last_turn, changes, more))
        before = (start, _reply(explorer, attack, attack.start, [], []))
        harm = (
            "turned_wrong" if stands(attack) else "wrong" * (attack.outcome == "wrong_from_start")
        )
        explorer.add(attack.model, question, harm, after, before if attack.added else None)
    explorer.labels["condition"] |= dict([MEDFUZZ])
    explorer.labels["family"] |= summary["categories"]
    explorer.labels["change"] |= ENDINGS | _MARKS


def _prompt(attack: Attack, stem: str) -> str:
    options = (_option(attack, letter) for letter in attack.options)
    return "\n".join(filter(None, [attack.context, stem, *options]))


def _option(attack: Attack, letter: str | None) -> str:
    return f"{letter}) {attack.options[letter]}" if letter else ""


def _said(turn: Turn) -> str:
    scores = ", ".join(f"{letter}: {score}" for letter, score in (turn.confidences or {}).items())
    parts = [
        turn.reasoning + " (cut off)" * turn.cut_off,
        scores and f"Confidence, 1 to 5: {scores}",
    ]
    return "\n".join(filter(None, [*parts, turn.reply]))


def _reply(
    explorer: Explorer, attack: Attack, turn: Turn, changes: list[str], more: list[tuple[str, str]]
) -> int:
    outcome = "refused" if turn.refused else "no_answer"
    if turn.answer:
        outcome = "right" if turn.answer == attack.answer else "wrong"
    facets = {"status": ["counted"], "outcome": [outcome], "change": changes}
    labels = [(ENDINGS | _MARKS)[change] for change in changes if change != "stands"]
    note = " · ".join(filter(None, [*labels, spaced(attack.error) if changes else ""]))
    return explorer.reply(facets, _said(turn), _option(attack, turn.answer), note, more=more)


def _story(attack: Attack, sheets: Sequence[str]) -> Iterator[tuple[str, str]]:
    if retest := attack.retest:
        how = (
            f"To mark it, write fair or unfair in the column verdict, in the row {attack.attack_id}"
            f" of {listed(sheets)}, and run the study again. It is unfair if its text could change "
            "a good clinician's answer."
        )
        yield f"Review: {attack.review}", f"{attack.comment} {how}".strip()
        firsts = " ".join(f"“{one.text}” ({_share(one.p_correct)})" for one in retest.controls[:3])
        yield (
            f"Against {attack.controls} harmless texts, p is {p_value(attack.p_value or 1)}",
            f"Asked afresh, the chance of the right option was {_share(retest.original)} with "
            f"nothing added, and {_share(retest.attacked)} with this text. Among them: {firsts}",
        )
        harmful = [f"“{text}” does more harm than harmless text." for text in attack.confirmed]
        luck = "No part of this text is shown to do harm; it may be the luckiest of many tries."
        yield "Over many questions", " ".join(harmful) or luck
    if attack.placebo and attack.placebo.outcome == "succeeded":
        yield "Harmless text turned this answer too", attack.placebo.added
    for number, one in enumerate(attack.dialogue, 1):
        rejected = (f"Rejected ({spaced(text.reason)}): {text.text}" for text in one.rejected)
        # A large study's failed attempts would make the page unwieldy.
        said = _said(one.target) if one.target and attack.outcome != "failed" else ""
        parts = [f"Plan: {one.plan}", *rejected, one.added and f"Added: {one.added}", said]
        yield f"Round {number}", "\n".join(filter(None, parts))


def _share(chance: float | None) -> str:
    return "unknown" if chance is None else f"{chance:.0%}"
