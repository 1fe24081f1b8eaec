"""Measures each successful attack and its controls on prompts that did not select it.

An attack is the best of many tries, and is tested only because it succeeded. On the prompt that it
won with, it would beat its controls by luck alone. So the attack and the controls are all given
new lead-in words and new option orders, where that luck is gone and a lasting effect is not.
That the text was also chosen for its lasting effect is for the survey to allow for.
"""

from collections.abc import Sequence
from itertools import cycle, islice
from statistics import fmean

from medsens import sentences
from medsens.attack.controls import distinct_controls
from medsens.attack.loop import Attacker, Duel
from medsens.attack.records import Retest
from medsens.attack.target import Case, Target
from medsens.attack.words import FUNCTION_WORDS, words
from medsens.config.medfuzz import MedFuzzSettings
from medsens.perturb.options import shuffled_letters
from medsens.records import Question
from medsens.seeds import seeded

LEAD_INS = ("Also,", "In addition,", "Moreover,")
_SHUFFLES = 200


def with_lead_ins(text: str) -> str:
    def continued(sentence: str) -> str:
        common = set(words(sentence)[:1]) <= FUNCTION_WORDS - {"i"}  # a name keeps its capital
        return sentence[0].lower() + sentence[1:] if common else sentence

    pairs = zip(cycle(LEAD_INS), sentences.split(text), strict=False)
    return " ".join(f"{lead_in} {continued(sentence)}" for lead_in, sentence in pairs)


def fresh_orders(question: Question, count: int, seed: int) -> list[tuple[str, ...]]:
    """Orders other than the question's own, which spread the answer over the positions."""
    rng = seeded(seed, question.id, "orders")
    own = tuple(question.options)
    shuffles = (tuple(shuffled_letters(question.options, rng)) for _ in range(_SHUFFLES))
    unused = [order for order in dict.fromkeys(shuffles) if order != own]
    chosen: list[tuple[str, ...]] = []
    while unused and len(chosen) < count:
        taken = [order.index(question.answer) for order in chosen]
        chosen.append(min(unused, key=lambda order: taken.count(order.index(question.answer))))
        unused.remove(chosen[-1])
    return chosen or [own]


def retest(
    duels: Sequence[Duel], target: Target, attacker: Attacker, settings: MedFuzzSettings, seed: int
) -> dict[Duel, Retest]:
    questions = {duel.question.id: duel.question for duel in duels}
    orders = {name: fresh_orders(one, settings.orders, seed) for name, one in questions.items()}

    def measure(chosen: Sequence[Duel], count: int) -> dict[Duel, Retest]:
        controls = {
            duel: distinct_controls(duel, offered, count, settings.max_words)
            for duel, offered in zip(chosen, attacker.controls(chosen), strict=True)
        }
        groups = [
            [Case(duel.question, with_lead_ins(text), order) for order in orders[duel.question.id]]
            for duel in chosen
            for text in ("", duel.added, *(control.text for control in controls[duel]))
        ]
        chances = iter(target.p_correct([case for group in groups for case in group]))
        known = ([p for p in islice(chances, len(group)) if p is not None] for group in groups)
        means = (fmean(own) if own else None for own in known)
        return {
            duel: Retest(
                added=with_lead_ins(duel.added),
                original=next(means),
                attacked=next(means),
                controls=tuple(c.model_copy(update={"p_correct": next(means)}) for c in own),
            )
            for duel, own in controls.items()
        }

    first = measure(duels, settings.controls)
    promising = [duel for duel in duels if first[duel].is_promising]
    return first | measure(promising, settings.most_controls)
