"""Reads, names and samples question sets."""

from medsens.questions.files import read_questions, row_questions
from medsens.questions.formats import read_rows
from medsens.questions.loading import fallback_warning, load_dataset
from medsens.questions.sampling import sample_questions

__all__ = [
    "fallback_warning",
    "load_dataset",
    "read_questions",
    "read_rows",
    "row_questions",
    "sample_questions",
]
