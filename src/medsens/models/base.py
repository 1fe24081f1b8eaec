"""A back end: one class that carries its own settings, checks, resources and files."""

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import ConfigDict, ValidationError, model_validator

from medsens.config.models import ModelSpec
from medsens.errors import MedsensError, suggest
from medsens.records import Prompt, Reply


class BackendSpec(ModelSpec):
    """A model's definition as one back end reads it. Subclass it to add settings."""

    IGNORED: ClassVar[tuple[str, ...]] = ("headers", "price", "shards")  # of ModelSpec's own
    model_config = ConfigDict(extra="ignore")

    @model_validator(mode="before")
    @classmethod
    def _refuse_unread_keys(cls, data: dict[str, Any]) -> dict[str, Any]:
        read = [name for name in cls.model_fields if name not in cls.IGNORED]
        for key, value in data.items():
            # These are how a catalogue entry takes back what another file set.
            is_unset = value in (None, "auto", {}) or (key, value) == ("shards", 1)
            if key not in read and not is_unset:
                backend = data.get("backend", "transformers")
                raise ValueError(f"the {backend} back end would ignore {key}. {suggest(key, read)}")
        return data

    @classmethod
    def of(cls, spec: ModelSpec) -> Self:
        try:
            return cls.model_validate(spec.model_dump(exclude_unset=True))
        except ValidationError as error:  # its own text would repeat a key that was pasted in
            faults = (
                ": ".join([*map(str, fault["loc"][:1]), fault["msg"].removeprefix("Value error, ")])
                for fault in error.errors()
            )
            raise MedsensError("; ".join(faults)) from None


class Backend:
    """Built cheaply, since planning a run builds them all. Weights load in `complete`.

    One that answers a prompt at a time is shorter as a subclass of `server.Server`.
    """

    Spec: ClassVar[type[BackendSpec]] = BackendSpec
    live: ClassVar[bool] = True  # it can answer a prompt that was not exported ahead
    pinned: ClassVar[bool] = True  # `identity` changes whenever the weights do
    served: ClassVar[bool] = False  # `--fresh` asks it again
    sets_decoding: ClassVar[bool] = True  # it heeds a prompt's temperature and length
    in_job = False  # it computes on its job's own node, which on a cluster is not the login node
    uses_gpu = False  # so on one machine its jobs take turns

    def __init__(self, spec: ModelSpec) -> None:
        self.spec = self.Spec.of(spec)

    def identity(self) -> dict[str, Any]:
        """All about the model that decides a reply, as JSON, and nothing operational or secret.

        Decoding settings are not part of it: the cache reads those from each prompt.
        """
        common = set(ModelSpec.model_fields) - {"backend", "id", "revision"}
        return {k: v for k, v in self.spec.deciding_settings().items() if k not in common}

    def complete(self, prompts: Sequence[Prompt]) -> Iterator[Reply]:
        """Yield each prompt's reply as soon as it is ready, in any order.

        Ids are unique, and `max_new_tokens` and `temperature` are set. A prompt that will never
        be answered gets `refused(...)`. Any other failure raises MedsensError, after the replies
        that succeeded have been yielded.
        """
        raise NotImplementedError

    def close(self) -> None:
        """Free the weights or the connections."""

    def probe(self) -> None:
        """For `medsens check`: raise MedsensError if the model cannot be asked. Spend nothing."""

    def facts(self) -> dict[str, Any]:
        """Fields of `runs.RunRecord` that only the back end knows."""
        return {"sets_decoding": self.sets_decoding}

    def files(self) -> Sequence[Path]:
        """The user's files that decide its replies. An edit to one re-runs its jobs."""
        return []

    def checkpoint(self) -> tuple[str, str | None] | None:
        """The Hub id or folder, and the revision, that must be on disk before its job starts."""
        return None

    def faults_here(self, megabytes: int | None) -> Iterator[MedsensError]:
        """Why a checkpoint of this size would not run on this machine. A Doubt only warns."""
        return iter(())

    def seconds_for(self, calls: int, megabytes: int | None) -> float | None:
        """About how long so many calls would take on this machine, if that can be known."""
        return None


def source_digest(files: Sequence[Path]) -> str:
    """Of a user's code, wherever its folder is."""
    return hashlib.sha256(b"\0".join(sorted(map(Path.read_bytes, files)))).hexdigest()


def with_defaults(prompt: Prompt, spec: ModelSpec) -> Prompt:
    """The prompt with the model's decoding settings wherever it has none of its own."""
    temperature = spec.temperature if prompt.temperature is None else prompt.temperature
    limit = prompt.max_new_tokens or spec.max_new_tokens
    return prompt.model_copy(update={"temperature": temperature, "max_new_tokens": limit})


def refused(prompt: Prompt, reason: str) -> Reply:
    """What stands for the reply to a prompt that the model will never answer."""
    return Reply(prompt_id=prompt.id, text="", finish_reason="refused", refusal=reason)
