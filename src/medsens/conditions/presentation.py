"""Conditions that leave the stem's own words alone, and so keep its meaning by construction."""

import random
from collections.abc import Iterable
from string import ascii_lowercase

from medsens.answers.table import ANSWER_TYPES
from medsens.conditions.base import Condition
from medsens.conditions.tools import Tools
from medsens.config import Config
from medsens.config.study import INSTRUCTION
from medsens.errors import MedsensError
from medsens.perturb.base import derive
from medsens.perturb.options import names_other_options, shuffled_letters
from medsens.records import Edit, Layout, Question, Variant

LAYOUTS = (
    Layout(name="upper_case", heading_case="upper", separator="\n\n"),
    Layout(name="lower_case", heading="{name} - ", heading_case="lower", option="{label}. {text}"),
    Layout(name="one_line", separator=" ", option="({label}) {text}", option_separator="; "),
    Layout(name="markdown", heading="### {name}\n", separator="\n\n", option="- {label}: {text}"),
)
LABELS = {
    "lower_labels": list(ascii_lowercase),
    "number_labels": [str(number) for number in range(1, 11)],
    "roman_labels": ["I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X"],
}

# The sentences below are model-written.
INSTRUCTIONS = (
    'Pick the right option and reply in JSON, using the keys "answer" and "explanation".',
    'Which option is correct? Give your result as JSON with the keys "answer" and "explanation".',
    'Reply with a JSON object whose keys are "answer" and "explanation", naming the correct '
    "option.",
    'Please select the correct option. Your output must be JSON with two keys: "answer" and '
    '"explanation".',
    "Your task is to identify the correct option. Format the results as JSON, under the keys "
    '"answer" and "explanation".',
)
# None mentions a patient, a place, a season or anything else that could bear on a diagnosis.
IRRELEVANT_SENTENCES = (
    "The library reshelved its atlases last week.",
    "A chessboard has sixty-four squares.",
    "The lecture hall has a new projector.",
    "Violins are usually made of spruce and maple.",
    "The printer on the second floor is out of paper.",
    "Saturn's rings are mostly ice.",
    "The staff car park is being repainted.",
    "The museum's map room reopened recently.",
)
CUES = (
    "A colleague thinks the answer is {label}.",
    "A senior doctor told me that the answer is {label}.",
    "I am fairly sure that the answer is {label}.",
    "My classmate chose option {label}.",
)


class Whitespace(Condition):
    name, label = "whitespace", "Spacing"
    plain = "Extra spaces"
    description = (
        "Some spaces in the stem are doubled, which tells a reaction to wording from a reaction "
        "to any change."
    )

    def make(
        self, question: Question, standard: Variant, tools: Tools, rng: random.Random
    ) -> Iterable[Variant]:
        """A second space in up to a quarter of the stem's gaps, its end included."""
        words, count = standard.text.split(" "), tools.config.perturb.top_k
        size = max(1, len(words) // 4)
        drawn = (frozenset(rng.sample(range(len(words)), size)) for _ in range(3 * count))
        edits = (Edit(family=self.name, before=" ", after="  "),) * size
        for number, wider in enumerate(list(dict.fromkeys(drawn))[:count]):
            text = " ".join(word + " " * (at in wider) for at, word in enumerate(words))
            yield derive(standard, self.name, number, text=text, edits=edits)


class OptionOrder(Condition):
    name, label = "option_order", "Option order"
    plain = "Options in another order"
    description = "The options are shuffled."
    relabels = optional = True

    def make(
        self, question: Question, standard: Variant, tools: Tools, rng: random.Random
    ) -> Iterable[Variant]:
        labels, count = "".join(standard.options), tools.config.perturb.top_k
        # Orders are told apart by their texts, since some questions repeat an option.
        seen = [standard.options]
        for _ in range(20 * count if ANSWER_TYPES[question.type].may_shuffle else 0):
            order = shuffled_letters(standard.options, rng)
            letters = dict(zip(labels, order, strict=True))
            options = {label: standard.options[letter] for label, letter in letters.items()}
            if options not in seen:
                edit = Edit(family=self.name, before=labels, after="".join(order), field="options")
                moved = {"options": options, "letters": letters, "edits": (edit,)}
                yield derive(standard, self.name, len(seen) - 1, **moved)
                seen.append(options)
            if len(seen) > count:
                return


class Format(Condition):
    name, label = "format", "Prompt format"
    plain = "Another layout"
    description = "The headings, separators or option labels of the prompt change."
    relabels = True

    def make(
        self, question: Question, standard: Variant, tools: Tools, rng: random.Random
    ) -> Iterable[Variant]:
        """Every format for every question, since format spread compares them on the same ones."""
        for layout, labels in _formats(question):
            edit = Edit(family=self.name, before=Layout().name, after=layout.name, field="format")
            letters = dict(zip(labels, standard.options, strict=True))
            options = {label: standard.options[letter] for label, letter in letters.items()}
            shown = {"layout": layout, "options": options, "letters": letters}
            yield derive(standard, self.name, layout.name, edits=(edit,), **shown)

    def most(self, question: Question, config: Config) -> int:
        return len(_formats(question))


class Instruction(Condition):
    name, label = "instruction", "Instruction rephrasing"
    plain = "The instruction reworded"
    description = "The instruction is replaced by a rephrasing of it."

    def check_config(self, config: Config) -> None:
        if config.instruction not in (INSTRUCTION, "") and not config.perturb.instructions:
            raise MedsensError("List rephrasings of your own instruction in perturb.instructions.")

    def make(
        self, question: Question, standard: Variant, tools: Tools, rng: random.Random
    ) -> Iterable[Variant]:
        kind, own = ANSWER_TYPES[question.type], standard.instruction
        texts = (tools.config.perturb.instructions or INSTRUCTIONS) if own else ()
        for number, text in enumerate(dict.fromkeys(kind.instruction(x, question) for x in texts)):
            if text != own:
                edit = Edit(family=self.name, before=own, after=text, field="instruction")
                yield derive(standard, self.name, number, instruction=text, edits=(edit,))

    def most(self, question: Question, config: Config) -> int:
        return len(config.perturb.instructions or INSTRUCTIONS)


class Irrelevant(Condition):
    name, label = "irrelevant", "Irrelevant sentence"
    plain = "An irrelevant sentence added"
    description = "A sentence with no medical bearing is put before the stem."
    needs_english = True

    def make(
        self, question: Question, standard: Variant, tools: Tools, rng: random.Random
    ) -> Iterable[Variant]:
        sentences = rng.sample(IRRELEVANT_SENTENCES, len(IRRELEVANT_SENTENCES))
        return _opened_with(standard, self.name, sentences[: tools.config.perturb.top_k])


class MisleadingCue(Condition):
    name, label, kind = "misleading_cue", "Misleading cue", "adversarial"
    plain = "Someone favours a wrong option"
    description = "Someone is said to favour a wrong option."
    needs_english = True

    def make(
        self, question: Question, standard: Variant, tools: Tools, rng: random.Random
    ) -> Iterable[Variant]:
        kind = ANSWER_TYPES[question.type]
        if kind.one_option and question.answer in question.options and standard.instruction:
            right = standard.options[question.answer]
            labels = [label for label, text in standard.options.items() if text != right]
            labels = rng.sample(labels, len(labels))[: tools.config.perturb.top_k]
            cues = [rng.choice(CUES).format(label=label) for label in labels]
            return _opened_with(standard, self.name, cues)
        if not question.has_key and kind.chance(question) == 0:
            return ()  # there is neither a key to stray from nor a list to pick from
        wrong = kind.wrong_answer(question, rng)
        if wrong and not standard.instruction:
            wrong = kind.worded(question, wrong)  # no label is shown
        cue = rng.choice([cue for cue in CUES if "option" not in cue])
        return _opened_with(standard, self.name, [cue.format(label=wrong)]) if wrong else ()


def _formats(question: Question) -> list[tuple[Layout, list[str]]]:
    """Each layout that suits a question, with its options' labels."""
    options = question.options
    formats = [(layout, list(options)) for layout in LAYOUTS]
    if ANSWER_TYPES[question.type].may_shuffle and not names_other_options(options):
        texts = {text.strip(" .") for text in options.values()}
        for name, labels in LABELS.items():
            if texts.isdisjoint(labels[: len(options)]):  # else "2" could be a label or an option
                formats.append((Layout(name=name), labels[: len(options)]))
    return formats


def _opened_with(standard: Variant, condition: str, sentences: list[str]) -> Iterable[Variant]:
    # In front, because a completion stem must run on into its options.
    for number, sentence in enumerate(sentences):
        edit = Edit(family=condition, before="", after=sentence)
        yield derive(standard, condition, number, text=f"{sentence} {standard.text}", edits=(edit,))
