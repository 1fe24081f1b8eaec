"""A user's function from a list of messages to text."""

import asyncio
import inspect
import traceback
from functools import cached_property
from multiprocessing import TimeoutError as NoResult
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any

from pydantic import Field, PositiveInt

from medsens import own_code
from medsens.errors import MedsensError
from medsens.models import failures
from medsens.models.base import source_digest
from medsens.models.endpoint import ServerSpec
from medsens.models.server import Server
from medsens.records import Prompt, Reply


class FunctionSpec(ServerSpec):
    IGNORED = ("shards", "headers", "base_url", "api_key_env", "serve", "serve_timeout")

    id: str = Field(pattern=r".:\w+$")  # file.py:name or module:name
    concurrency: PositiveInt = 1  # not every function can be called from several threads


class FunctionBackend(Server):
    Spec = FunctionSpec
    sets_decoding = False

    def files(self) -> list[Path]:
        return own_code.source_files(self.spec.id)

    def identity(self) -> dict[str, Any]:
        name, source = Path(self.spec.id).name, source_digest(self.files())
        return {"backend": "python", "id": name, "revision": self.spec.revision, "source": source}

    def address(self) -> str:
        return self.spec.id

    def probe(self) -> None:
        self._threads.apply(own_code.load, (self.spec.id, "id"))

    start = probe

    def close(self) -> None:
        if threads := self.__dict__.pop("_threads", None):
            threads.terminate()

    @cached_property
    def _threads(self) -> ThreadPool:
        """They last, since a connection that the user's module opens may be tied to its thread."""
        return ThreadPool(self.spec.concurrency)

    def ask(self, prompt: Prompt) -> Reply:
        messages = [message.model_dump() for message in prompt.messages]
        try:
            text = self._threads.apply_async(self._call, (messages,)).get(self.spec.timeout)
        except NoResult:  # its thread is still taken, so it cannot be tried again
            raise MedsensError(self.spec.too_slow()) from None
        if not isinstance(text, str):
            raise MedsensError(f"{self.spec.id} must return text, not {type(text).__name__}.")
        return Reply(
            prompt_id=prompt.id, text=text.encode(errors="replace").decode(), finish_reason="stop"
        )

    def _call(self, messages: list[dict[str, str]]) -> object:
        try:
            result = own_code.load(self.spec.id, "id")(messages)
            return asyncio.run(result) if inspect.iscoroutine(result) else result
        except MedsensError:
            raise
        except (Exception, SystemExit) as error:  # it is the user's code that runs
            place = traceback.extract_tb(error.__traceback__)[-1]
            said = f"{self.spec.id} raised {error!r} at {Path(place.filename).name}:{place.lineno}."
            is_passing = isinstance(error, ConnectionError | TimeoutError)
            raise (failures.Unanswered if is_passing else MedsensError)(said) from None
