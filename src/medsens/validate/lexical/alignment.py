"""Matches the words and phrases of a rewrite with those of its original."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from medsens.records import Verdict
from medsens.validate.lexical.equivalence import LONGEST_PHRASE, Equivalence, Phrase
from medsens.validate.reasons import became, reject
from medsens.validate.tokens import Sentence, Words
from medsens.validate.words import ARTICLES

Place = tuple[int, int]  # how many words of each sentence are matched


class Replacement(NamedTuple):
    """Puts the original's `words` back for words[start:end] of the rewrite."""

    start: int
    end: int
    words: Words
    refusal: Verdict | None = None


def same_in_order(first: Sentence, second: Sentence, known: Equivalence) -> bool:
    """Whether the second is the first with words and phrases replaced where they stand."""
    goal = (len(first.words), len(second.words))
    seen = set()
    # Depth first and lazy, so that phrases are looked up only on a dead end.
    waiting: list[Iterator[Place]] = [iter([(0, 0)])]
    while waiting:
        place = next(waiting[-1], None)
        if place is None:
            waiting.pop()
        elif place == goal:
            return True
        elif place not in seen:
            seen.add(place)
            waiting.append(_steps(first, second, *place, known))
    return False


def _steps(
    first: Sentence, second: Sentence, i: int, j: int, known: Equivalence
) -> Iterator[Place]:
    if i == len(first.words) or j == len(second.words):
        return
    if first.words[i] == second.words[j] or known.same_word(first, i, second, j):
        yield i + 1, j + 1
    reach = LONGEST_PHRASE + 1
    if first.words[i : i + reach] == second.words[j : j + reach]:
        return
    for ours, theirs in product(known.phrases(first, i), known.phrases(second, j)):
        if ours.senses & theirs.senses and not known.objection(ours, theirs):
            yield ours.end, theirs.end


def restore(first: Sentence, second: Sentence, known: Equivalence) -> tuple[Words, Verdict | None]:
    """The second sentence in the first one's words, wherever they now stand.

    Also gives the verdict on a listed synonym that a guard refused, if there was one.
    """
    missing = Counter(first.words)
    missing.subtract(second.words)

    def gain(option: Replacement) -> int:
        return _gain(missing, second.words[option.start : option.end], option.words)

    options = list(_replacements(first, second, missing, known))
    options.sort(
        key=lambda option: (bool(option.refusal), -gain(option), option.end - option.start)
    )
    pieces: list[Words] = [(word,) for word in second.words]
    taken: set[int] = set()
    refusal = None
    for option in options:
        places = range(option.start, option.end)
        if not taken.isdisjoint(places) or gain(option) <= 0:
            continue
        if option.refusal:
            refusal = refusal or option.refusal
            continue
        taken.update(places)
        missing.update(second.words[option.start : option.end])
        missing.subtract(option.words)
        pieces[option.start : option.end] = [option.words] + [()] * (len(places) - 1)
    return tuple(word for piece in pieces for word in piece), refusal


def _replacements(
    first: Sentence, second: Sentence, missing: Counter[str], known: Equivalence
) -> Iterator[Replacement]:
    lost = [i for i, word in enumerate(first.words) if missing[word] > 0]
    new = [j for j, word in enumerate(second.words) if missing[word] < 0]
    if not (lost or new):
        return
    for i, j in product(lost, new):
        if known.same_word(first, i, second, j):
            yield Replacement(j, j + 1, (first.words[i],))
    by_sense = defaultdict(list)
    for phrase in _all_phrases(first, known):
        for sense in phrase.senses:
            by_sense[sense].append(phrase)
    for theirs in _all_phrases(second, known):
        matches = {(p.start, p.end): p for sense in theirs.senses for p in by_sense.get(sense, ())}
        for _, ours in sorted(matches.items()):
            if ours.words != theirs.words and _gain(missing, theirs.words, ours.words) > 0:
                refusal = None
                if objection := known.objection(ours, theirs):
                    evidence = became(ours.written, theirs.written)
                    refusal = reject(objection.reason, f"{evidence} (rule: {objection.rule})")
                yield Replacement(theirs.start, theirs.end, ours.words, refusal)


def _all_phrases(sentence: Sentence, known: Equivalence) -> Iterator[Phrase]:
    for start in range(len(sentence.words)):
        yield from known.phrases(sentence, start)


def _gain(missing: Counter[str], replaced: Words, words: Words) -> int:
    """How many words nearer to the original a replacement brings a sentence."""
    change = Counter(words)
    change.subtract(replaced)
    return sum(
        abs(missing[word]) - abs(missing[word] - count)
        for word, count in change.items()
        if word not in ARTICLES
    )
