"""Gathers the faults of a file's rows, so that one run shows several."""

from collections.abc import Iterator
from contextlib import contextmanager

from medsens.errors import MedsensError

SHOWN = 5


class RowFault(Exception):
    """What is wrong with one row, and the remedy."""


class Faults:
    def __init__(self, source: str = "") -> None:
        self.prefix = f"{source}, " if source else ""
        self.first: list[str] = []
        self.count = 0

    def add(self, where: str, fault: object) -> None:
        self.count += 1
        if self.count <= SHOWN:
            self.first.append(f"{self.prefix}{where}: {fault}")

    @contextmanager
    def at(self, where: str) -> Iterator[None]:
        try:
            yield
        except (RowFault, MedsensError) as fault:
            self.add(where, fault)
        except RecursionError:
            self.add(where, "a value is nested too deeply. Remove it.")

    def raise_any(self) -> None:
        if self.count:
            more = [f"... and {self.count - SHOWN:,} more."] if self.count > SHOWN else []
            raise MedsensError("\n".join(self.first + more))


def quoted(text: object) -> str:
    shown = str(text)
    return repr(shown if len(shown) <= 60 else shown[:57] + "...")
