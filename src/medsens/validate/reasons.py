"""Why a rewrite is rejected, and how that is worded."""

from medsens.records import Verdict

# Reason code -> what it means. Coverage tables group by these codes, so they never change.
REASONS = {
    "equivalent": "every difference is a known harmless one",
    "unchanged": "the texts are identical",
    "empty": "one of the texts has no words",
    "polarity": "the question asks for something else",
    "negation": "a negation was added, dropped or moved",
    "number": "a number changed",
    "unit": "a unit changed",
    "value_binding": "a number belongs to something else",
    "comparator": "a comparison, quantifier or direction changed",
    "route_frequency": "a route or frequency changed",
    "laterality": "a side or position changed",
    "time": "time, tense or order changed",
    "stage_type": "a stage, type or severity changed",
    "patient": "a patient attribute or the person meant changed",
    "modality": "certainty or obligation changed",
    "logic": "a connective changed",
    "look_alike": "a word became a look-alike, or a typo that could be read as one",
    "fixed_name": "part of a fixed name was replaced",
    "concept": "the words are not known to name the same thing",
    "addition": "words were added",
    "omission": "words were dropped",
    "role": "who does what to whom changed",
    "unexplained": "the words were rearranged in a way not known to be harmless",
}
ACCEPTED = Verdict(True, "equivalent", "Every difference is a known harmless one.")


def reject(reason: str, evidence: str) -> Verdict:
    meaning = REASONS[reason]
    return Verdict(False, reason, f"{meaning[0].upper()}{meaning[1:]}: {evidence}.")


def became(old: str, new: str) -> str:
    if not (old and new):
        return f"{_quoted(old)} is gone" if old else f"{_quoted(new)} is new"
    return f"{_quoted(old)} became {_quoted(new)}"


def _quoted(text: str) -> str:
    return f'"{text}"' if len(text) <= 100 else f'"{text[:97]}..."'
