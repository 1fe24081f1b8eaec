"""One set of words for every table, figure and page."""

import re
from collections.abc import Collection, Iterable, Sequence

METRICS = {
    "rr": "RR",
    "fir": "FIR",
    "accuracy": "Accuracy",
    "accuracy_change": "Change in accuracy",
    "standard_accuracy": "Accuracy as written",
    "worst_accuracy": "Worst accuracy",
    "mean_accuracy": "Mean accuracy",
    "best_accuracy": "Best accuracy",
    "auroc": "AUROC",
    "flip_rate": "All flips",
    "valid_flip_rate": "Flips between valid answers",
    "flip_right_to_wrong": "Right to wrong",
    "flip_wrong_to_right": "Wrong to right",
    "flip_wrong_to_wrong": "Wrong to wrong",
    "flip_to_invalid": "To invalid",
    "flip_from_invalid": "From invalid",
    "pss": "PSS",
    "sensitivity": "Sensitivity",
    "consistency": "Consistency",
    "format_spread": "Format spread",
    "claims_made": "Claims made",
    "contradiction_rate": "Contradicts a claim",
    "bertscore": "BERTScore",
    "bertscore_rescaled": "BERTScore, rescaled",
    "bertscore_self": "BERTScore to own reply",
    "bertscore_answer": "BERTScore of the answer",
    "bertscore_explanation": "BERTScore of the explanation",
    "use": "Cosine",
    "use_self": "Cosine to own reply",
    "use_answer": "Cosine of the answer",
    "use_explanation": "Cosine of the explanation",
}
OUTCOMES = {
    "right": "Right",
    "wrong": "Wrong",
    "answered": "Answered",
    "no_answer": "No single answer",
    "unread": "Unread",
    "refused": "Refused",
    "missing": "Missing",
}
# A text that uses one of these terms, as a pattern, is followed by its sentence.
_TERMS = {
    r"\d \(-?\d[\d.]* to|(%|pts) \(": "Brackets hold 95% intervals, unless a note says otherwise.",
    r"^n$": "n counts questions.",
    r"^(?-i:N)$": "N: does not apply.",
    "conditions?": "A condition is a way of asking; the standard one is the question as written.",
    "variants?": "A variant is one wording of one question.",
    "^family$|(a|no|one|by) family|families": "A family is one kind of edit, such as typos.",
    "natural": "Natural conditions are wordings that a person might use.",
    "adversarial": "An adversarial condition is chosen to mislead.",
    "responsive": "Under a responsive condition the answer should change.",
    "diagnostic": "A diagnostic condition is measured, but has no verdict.",
    "pts|points?": "Points (pts) are the gap between two percentages: 80% less 70% is 10 points.",
    "margins?": "A margin is the largest effect that the study accepts.",
    "flip(s|ped)?": "A flip is an answer that differs from the one to the question as written, or "
    "to the variant's control if it has one.",
    "excess flips": "Excess flips are those beyond what simply asking again gives.",
    "(in)?valid": "A valid reply gives exactly one answer that could be read; others are invalid.",
    "unread": "An unread reply is one whose answer medsens could not make out.",
    "reach": "Reach is the share of the questions that could be asked in that way.",
    "distance": "Distance is the median share of a question's words that were changed.",
    "flags?": "A flag marks a model whose steady answers say little, such as one that guesses.",
    "holm": "Holm p is the p-value, corrected for making several tests.",
    "corrected p": "Corrected p is the p-value after Bonferroni's correction for all the tests.",
    "(?-i:RR)": "RR (response rate) is the share of replies that give one answer, right or wrong.",
    "(?-i:FIR)": "FIR (format rate) is the share of valid replies in the format asked for.",
    "auroc": "AUROC is how well the options' probabilities rank the right one; 50% is chance.",
    "pss": "PSS (Zhuo et al.) is the share of pairs of a question's prompts, the original "
    "included, with one right and one wrong reply.",
    "placebo": "The placebo is harmless text, added in as many tries as the attack had.",
    r"P\(correct\)": "P(correct) is the model's probability of choosing the right option.",
}
_PATTERNS = {term: re.compile(rf"(?<![a-z])(?:{term})(?![a-z])", re.I | re.M) for term in _TERMS}


def explained(texts: Iterable[str]) -> list[str]:
    """A sentence for each term of art in these texts, and in those sentences."""
    text = "\n".join(dict.fromkeys(texts))
    text += "".join(f"\n{_TERMS[term]}" for term in _TERMS if _PATTERNS[term].search(text))
    return [sentence for term, sentence in _TERMS.items() if _PATTERNS[term].search(text)]


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def spaced(name: str) -> str:
    return name.replace("_", " ")


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def small(text: str) -> str:
    return text[:1].lower() + text[1:]


def span(numbers: Collection[int]) -> str:
    """Such as "80", or "75 to 80"."""
    return " to ".join(dict.fromkeys(f"{end(numbers):,}" for end in (min, max)))
