"""Judges claims with an entailment model: the reply is the premise, and a claim the hypothesis."""

from collections import Counter
from collections.abc import Sequence

from medsens import sentences
from medsens.answers.grader.base import ClaimCase
from medsens.answers.grader.words import name_of
from medsens.answers.outcomes import ABSENT, CONTRADICTED, MADE
from medsens.errors import MedsensError

# Chosen on the development part of K-QA's labelled pairs (docs/grading.md).
MADE_FROM, CONTRADICTED_FROM = 0.5, 0.9
_PREMISE_WORDS = 60


def stance(entails: float, contradicts: float) -> str:
    if entails >= MADE_FROM:
        return MADE
    return CONTRADICTED if contradicts >= CONTRADICTED_FROM else ABSENT


def probabilities(name: str, cases: Sequence[ClaimCase]) -> list[tuple[float, float]]:
    """Of entailment and of contradiction."""
    pairs = [(evidence(case.response, case.claim), case.claim) for case in cases]
    known = _classify(name, sorted({pair for pair in pairs if pair[0]}))
    return [known.get(pair, (0.0, 0.0)) for pair in pairs]


def evidence(response: str, claim: str) -> str:
    """The sentences that share most with the claim, in their order; "" if none shares a word.

    The model was trained on short premises, and its time grows with their length.
    """
    if len(response.split()) <= _PREMISE_WORDS:
        return response
    split = (sentence.split() for sentence in sentences.split(response))
    pieces = [
        " ".join(words[start : start + _PREMISE_WORDS])
        for words in split
        for start in range(0, len(words), _PREMISE_WORDS)
    ]
    wanted = _beginnings(claim)
    shared = [_beginnings(piece) & wanted for piece in pieces]
    uses = Counter(word for words in shared for word in words)
    weights = [sum(1 / uses[word] for word in sorted(words)) for words in shared]
    kept, room = [], _PREMISE_WORDS
    for at in sorted(range(len(pieces)), key=weights.__getitem__, reverse=True):
        if weights[at] and (size := len(pieces[at].split())) <= room:
            kept.append(at)
            room -= size
    return " ".join(pieces[at] for at in sorted(kept))


def _beginnings(text: str) -> set[str]:
    return {word[:6] for word in name_of(text).words if len(word) > 3 or word.isdigit()}


def _classify(
    name: str, pairs: list[tuple[str, str]]
) -> dict[tuple[str, str], tuple[float, float]]:
    if not pairs:
        return {}
    import torch
    from tqdm import tqdm
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    from medsens.runtime import hardware, hub

    folder, device = hub.locate(name), hardware.choose_device()
    tokenizer = AutoTokenizer.from_pretrained(folder)
    dtype = getattr(torch, hardware.choose_dtype("auto", device))
    model = AutoModelForSequenceClassification.from_pretrained(folder, dtype=dtype).to(device)
    index_of = {label.lower(): index for index, label in model.config.id2label.items()}
    if not {"entailment", "contradiction"} <= set(index_of):
        raise MedsensError(
            f"grading.entailment_model: {name} has no 'entailment' and 'contradiction' labels. "
            "Name a model that was trained for natural language inference."
        )
    found = {}
    # One pair at a time: in bfloat16, a batch's other rows would move a pair's score.
    for pair in tqdm(pairs, desc="Claims", unit="claim", delay=3):
        tokens = tokenizer(*pair, truncation=True, split_special_tokens=True, return_tensors="pt")
        with torch.inference_mode():
            shares = model(**tokens.to(device)).logits[0].float().softmax(0).tolist()
        found[pair] = (shares[index_of["entailment"]], shares[index_of["contradiction"]])
    return found
