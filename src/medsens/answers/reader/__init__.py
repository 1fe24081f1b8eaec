"""Reads the answer that a reply gives, and says where it cannot."""

from medsens.answers.reader.option import read_answer
from medsens.answers.reader.reading import READER_VERSION, Reading

__all__ = ["READER_VERSION", "Reading", "read_answer"]
