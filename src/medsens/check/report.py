"""The outcome of the checks, and its text."""

import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from medsens.errors import MedsensError
from medsens.models.budget import shown_money

_WIDTH = 100


class Finding(NamedTuple):
    level: Literal["problem", "warning"]  # a problem stops a run
    subject: str
    message: str  # the cause and the remedy


class Cost(NamedTuple):
    model: str
    task: str
    calls: int
    prompt_tokens: int
    reply_tokens: int
    money: float | None = None  # None for a model with no price


@dataclass
class CheckReport:
    findings: list[Finding] = field(default_factory=list)
    costs: list[Cost] = field(default_factory=list)
    heading: str = ""
    notes: list[str] = field(default_factory=list)
    probes: dict[str, str] = field(default_factory=dict)  # by model: its reply, and the reading
    downloads: dict[str, int] = field(default_factory=dict)  # megabytes by Hub id; 0 if unknown

    @property
    def ok(self) -> bool:
        return all(finding.level != "problem" for finding in self.findings)

    def has_problem(self, subject: str) -> bool:
        return any(f.level == "problem" and f.subject == subject for f in self.findings)

    def problem(self, subject: str, message: str) -> None:
        self.findings.append(Finding("problem", subject, message))

    def warn(self, subject: str, message: str) -> None:
        self.findings.append(Finding("warning", subject, message))

    @contextmanager
    def checking(self, subject: str) -> Iterator[None]:
        """Note a fault and go on, so that the user learns of them all at once."""
        try:
            yield
        except MedsensError as error:
            self.problem(subject, str(error))

    def render(self) -> str:
        notes = (textwrap.fill(note, _WIDTH) for note in self.notes)
        parts = [self.heading, self._cost_table(), *notes, self._download_list()]
        parts += self.probes.values()
        for level in ("warning", "problem"):
            found = [finding for finding in dict.fromkeys(self.findings) if finding.level == level]
            if found:
                title = f"{len(found)} {level}{'s' * (len(found) > 1)}:"
                parts.append("\n".join([title, *map(_item, found)]))
        not_ready = "Not ready to run." if self.probes else "No model was called."
        parts.append("Ready to run." if self.ok else not_ready)
        return "\n\n".join(filter(None, parts))

    def _cost_table(self) -> str:
        if not self.costs:
            return ""
        rows = [["Model", "For", "Calls", "Prompt tokens", "Reply tokens", "Cost"]]
        for model, task, *counts, money in self.costs:
            priced = "-" if money is None else shown_money(money)
            rows.append([model, task, *(f"{count:,}" for count in counts), priced])
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = [
            "  ".join(f"{c:{align}{w}}" for c, align, w in zip(row, "<<>>>>", widths, strict=True))
            for row in rows
        ]
        note = (
            "At most this many: rejected variants and cached replies cost nothing. Prompt tokens\n"
            "are estimated at four characters each; reply tokens are the max_new_tokens limit."
        )
        return "\n".join([*lines, note])

    def _download_list(self) -> str:
        sizes = [f"  {name} ({size:,} MB)" for name, size in self.downloads.items() if size]
        return "\n".join(["To be downloaded:", *sizes]) if sizes else ""


def _item(finding: Finding) -> str:
    return textwrap.fill(
        f"{finding.subject}: {finding.message}",
        width=_WIDTH,
        initial_indent="  - ",
        subsequent_indent="    ",
        break_long_words=False,
        break_on_hyphens=False,
    )
