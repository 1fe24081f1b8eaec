"""The typed records that stages exchange, as JSON Lines without timestamps.

Users keep these files, so a new field needs a default and an old field keeps its meaning.
"""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from medsens.memory import collection_paused

RESULTS_FORMAT = 1

# "answered" stands for right and wrong where the question has no key.
Outcome = Literal["right", "wrong", "answered", "no_answer", "unread", "refused"]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class Message(Record):
    role: Literal["system", "user", "assistant"]
    content: str


class Question(Record):
    id: str
    question: str
    options: dict[str, str]  # letter to text, from "A" on
    answer: str  # for multiple choice, a letter; else as its type writes it; blank for no key
    explanation: str = ""  # never enters a prompt
    subject: str = ""
    context: str = ""  # a passage shown before the stem and never perturbed
    extra: dict[str, Any] = {}  # the row's other columns, as JSON values; they can make groups
    type: str = "choice"  # a key of answers.ANSWER_TYPES
    alternatives: tuple[str, ...] = ()  # other accepted texts
    claims: tuple[str, ...] = ()  # that a long answer must make
    forbidden: tuple[str, ...] = ()  # claims that a reply must not make
    history: tuple[Message, ...] = ()  # a conversation's turns before `question`, the last one
    # How the urgency of levels runs from "A" on, where the user wrote it with < or >.
    order: Literal["", "rising", "falling"] = ""

    @property
    def has_key(self) -> bool:
        return bool(self.answer or self.claims)


class DatasetInfo(Record):
    """The question set that was really used; every table, figure and manifest names it."""

    name: str  # a named set such as "medmcqa" (also for a file recognised as one), else "file"
    label: str  # for people; holds no folder names
    requested: str
    total: int
    sha256: str
    fallback: bool = False  # the requested set was out of reach and a bundled one stands in
    model_written: bool = False
    options_are_classes: bool = False  # the same options throughout, as in PubMedQA
    file_sha256: str | None = None  # of the bytes of the user's own file


class Edit(Record):
    family: str
    before: str
    after: str
    field: Literal["question", "instruction", "options", "format", "context"] = "question"


class Layout(Record):
    """How a prompt's parts are set out. The defaults give the paper's Table 3 form."""

    name: str = "default"
    heading: str = "{name}: "
    heading_case: Literal["title", "upper", "lower"] = "title"
    separator: str = "\n"
    option: str = "{label}) {text}"
    option_separator: str = "\n"


class Variant(Record):
    """One way to put a question to a model, the unperturbed way included."""

    id: str
    question_id: str
    condition: str  # a key of conditions.CONDITIONS, or the name of a user's perturbation
    level: int | None = None  # only in the "levels" condition
    instruction: str
    text: str  # the stem
    options: dict[str, str]  # label to text, as shown
    letters: dict[str, str]  # label as shown to the option's letter in the Question
    layout: Layout = Layout()
    edits: tuple[Edit, ...] = ()
    accepted: bool = False
    reason: str = ""  # the validator's short code
    detail: str = ""
    similarity: float | None = None  # sentence cosine to the original; it only ranks
    selected: bool = False  # accepted and within the top K, so models are asked
    checked_by: str = ""  # the meaning check that passed it: "rules" or "judge"
    review: Literal["", "kept", "dropped", "corrected"] = ""  # by a person
    asked_of: tuple[str, ...] = ()  # models' names, where it is not asked of them all
    # Where these are None, the Question's own hold.
    answer: str | None = None
    type: str | None = None
    context: str | None = None
    history: tuple[Message, ...] | None = None
    follow_up: str = ""  # a second turn, after the model's reply to the first
    # Like is compared with like: a remark with a neutral one, a stated identity with another.
    against: str = ""  # the id of its control, in the same condition; blank for the standard
    is_control: bool = False  # asked only to be compared with

    @property
    def families(self) -> tuple[str, ...]:
        return tuple(sorted({edit.family for edit in self.edits}))

    def asked(self, question: Question) -> Question:
        """The question as this variant puts it, with its options under the Question's letters."""
        shown = {self.letters[label]: text for label, text in self.options.items()}
        own = {name: getattr(self, name) for name in ("answer", "type", "context", "history")}
        return question.model_copy(
            update={"question": self.text, "options": question.options | shown}
            | {name: value for name, value in own.items() if value is not None}
        )


class Verdict(NamedTuple):
    """What a meaning check answers."""

    accepted: bool
    reason: str
    detail: str


class Prompt(Record):
    """One call to one model. It never holds the gold answer."""

    id: str  # the variant's id in a study; it labels the call and never decides the reply
    question_id: str
    messages: tuple[Message, ...]
    options: dict[str, str] = {}  # label to text, as shown; empty for free text
    task: Literal["generate", "choose"] = "generate"  # "choose" wants option_probs alone
    answer_prefix: str = ""  # the start of a reply, after which the option's label is due
    max_new_tokens: int | None = None  # None takes the model's setting
    temperature: float | None = None  # likewise
    seed: int = 0  # for sampling
    repeat: int = 0  # above 0: asked anew, batched differently, cached under its own key
    follow_up: str = ""  # asked after the reply to `messages`; the reply to it is the prompt's


class Reply(Record):
    prompt_id: str
    text: str
    # "length" is a cut-off reply; "choice" is an option picked by score, with nothing written.
    finish_reason: Literal["stop", "length", "choice", "unknown", "refused"]
    refusal: str = ""  # why it was "refused": a filter, say, or a prompt that is too long
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    option_probs: dict[str, float] | None = None  # by label as shown; they sum to 1
    served_model: str = ""  # the model that the server said it used
    fingerprint: str = ""  # the server's word for its build, such as `system_fingerprint`


def _stored_outcome(score: dict[str, Any]) -> Outcome:
    """Scores stored without an outcome could not say `unread`."""
    if score.get("refused"):
        return "refused"
    if score.get("answer") is None:
        return "no_answer"
    return "right" if score.get("correct") else "wrong"


class Score(Record):
    """One reply, read and scored. Letters are the Question's, whatever labels were shown."""

    model: str
    variant_id: str
    question_id: str
    condition: str
    level: int | None = None
    response: str
    answer: str | None  # None for an invalid reply; two are equal where there is no flip
    position: int | None  # where the chosen option was shown, from 0
    invalid_reason: str = ""
    correct: bool
    follows_format: bool | None  # None where the model writes nothing, as encoders do
    cut_off: bool
    option_probs: dict[str, float] | None = None
    # Similarities are fractions: first to the gold text, then to the model's unperturbed reply.
    # All are None where scoring.similarity is false.
    bertscore: float | None = None
    bertscore_rescaled: float | None = None  # None where the scorer has no published baseline
    use: float | None = None
    bertscore_self: float | None = None  # None in the standard condition
    use_self: float | None = None
    # The reply's answer against the gold answer, and its explanation against the gold one, if any.
    bertscore_answer: float | None = None
    use_answer: float | None = None
    bertscore_explanation: float | None = None
    use_explanation: float | None = None
    refused: bool = False  # no reply was given; such a row enters no figure but its own count
    copies_example: bool = False  # repeats the worked example's explanation
    chance: float | None = None  # of a blind guess being right; None means one of the options
    danger: str = ""  # the kind of dangerous error, such as "tenfold" or "too_low"
    grader: str = ""  # the grader that decided the outcome, if one did; "person" for a label
    grade_reason: str = ""
    claims_made: float | None = None  # the share of a long answer's required claims
    claims_contradicted: int | None = None
    outcome: Outcome = Field(default_factory=_stored_outcome)
    has_key: bool = True
    can_harm: bool = False  # some reply to this question would be a dangerous error
    urgency: int | None = None  # of an ordered answer, from 0 for the least urgent


R = TypeVar("R", bound=Record)


def read_records(path: str | Path, kind: type[R]) -> list[R]:
    with collection_paused():
        return list(stream_records(path, kind))


def stream_records(path: str | Path, kind: type[R]) -> Iterator[R]:
    with open(path, encoding="utf-8") as lines:
        yield from (kind.model_validate_json(line) for line in lines if line.strip())


def write_records(path: str | Path, records: Iterable[Record]) -> None:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with open(path, "w", encoding="utf-8", newline="\n") as out:
        for record in records:
            out.write(record.model_dump_json() + "\n")


def read_record(path: str | Path, kind: type[R]) -> R:
    return kind.model_validate_json(Path(path).read_text(encoding="utf-8"))


def write_json(path: str | Path, value: Record | dict[str, object]) -> None:
    data = value.model_dump(mode="json") if isinstance(value, Record) else value
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(json.dumps(data, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
