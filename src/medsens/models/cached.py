"""A back end behind the reply cache: the one way in which the project calls a model."""

import os
import sys
import time
from collections.abc import Generator, Sequence
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from tqdm import tqdm

from medsens import own_code
from medsens.config import ModelSpec
from medsens.errors import MedsensError
from medsens.models.base import Backend, source_digest, with_defaults
from medsens.models.cache import ReplyCache, digest, latest_identity, model_folder, prompt_key
from medsens.models.failures import IdentityUnknown
from medsens.models.refusals import BUDGET, LASTING
from medsens.models.server import Server
from medsens.models.sittings import FIRST, Sittings, end_fresh
from medsens.models.turns import converse
from medsens.records import Prompt, Reply

# A new study asks again a tenth of the prompts whose replies it would take, and at least this many.
FEWEST_CHECKED = 30


def identity_of(backend: Backend) -> dict[str, Any]:
    identity = backend.identity()
    if isinstance(backend, Server) and (headers := backend.spec.choosing_headers()):
        identity |= {"headers": digest(headers)[:8]}
    if isinstance(backend, Backend) and ":" in backend.spec.backend:
        identity |= {"source": source_digest(own_code.source_files(backend.spec.backend))}
    return identity


class CachedModel(ExitStack):
    def __init__(self, backend: Backend, spec: ModelSpec, cache_dir: str | Path) -> None:
        super().__init__()
        self.backend = backend
        self.spec = spec
        self.sittings: Sittings | None = None
        self.sitting: str | None = None  # None until the caches are open
        self.calls = 0  # replies that came from the back end
        self.cache_hits = 0  # prompts answered without a call, duplicates included
        self.unasked = 0  # prompts left because the budget is spent
        self.seconds = 0.0  # spent in the back end, loading included
        self._cache_dir = cache_dir
        self.callback(backend.close)
        self.answered: set[str] = set()  # the keys of the replies given so far
        self._witness: Prompt | None = None  # one that the cache has a reply to
        self._refused: dict[str, Reply] = {}  # since this object was made
        self._served: set[str] = set()  # the names that the server has given the model
        self._is_reached = False

    @cached_property
    def identity(self) -> dict[str, Any]:
        """While the server that would say is out of reach, the one that was last used."""
        try:
            return identity_of(self.backend)
        except IdentityUnknown as unknown:
            if stored := latest_identity(self._cache_dir, unknown.known):
                return stored
            raise

    def has_stored_replies(self) -> bool:
        """Whether it has any that this study may use without a call."""
        try:
            return self._open_if_known() and bool(self.answered or self.cache.refresh())
        except MedsensError:
            return False

    def ask(self, prompts: Sequence[Prompt]) -> list[Reply]:
        """The replies, in the prompts' order. Only those not in the cache are asked for.

        A prompt that will never be answered, or that the budget does not reach, gets a reply whose
        finish reason is "refused". Any other failure raises MedsensError, and the replies that did
        arrive are in the cache.
        """
        replies = converse(prompts, self._ask_turns)
        self.unasked += sum(reply.refusal == BUDGET for reply in replies)
        self._served |= {reply.served_model for reply in replies} - {""}
        if self.sittings and len(self._served) > 1 and not getattr(self.spec, "routed", False):
            end_fresh(self.sittings.config)  # the next --fresh must not carry on with these
            raise MedsensError(
                f"The model behind {self.spec.title} changed during the study: its replies are "
                f"from {' and '.join(sorted(self._served))}, so there can be no verdict. `medsens "
                "run --fresh` asks it everything again, and keeps these replies. If the service "
                "routes among models by design, set the model's `routed: true`."
            )
        return replies

    def _ask_turns(self, prompts: Sequence[Prompt]) -> list[Reply]:
        if not prompts:
            return []
        filled = [with_defaults(prompt, self.spec) for prompt in prompts]
        keys = [prompt_key(prompt) for prompt in filled]
        wanted: dict[str, Prompt] = {}
        for key, prompt in zip(keys, filled, strict=True):
            wanted.setdefault(key, prompt)
        calls_before = self.calls
        if not self._open_if_known() or self._missing(wanted):
            self._reach()
            if not self._open_if_known():
                checked = self._checked_sitting(wanted)
                self.sitting = None
                if not self._open_if_known():  # else another job of the study was first
                    self._open(checked)
        if self.sittings:
            self.sittings.keep(self.identity, self.sitting or FIRST)
        self._fetch(wanted)
        replies = [self._reply(key, prompt.id) for key, prompt in zip(keys, prompts, strict=True)]
        had = sum(reply.refusal != BUDGET for reply in replies)
        self.cache_hits += max(0, had - (self.calls - calls_before))
        return replies

    def _open_if_known(self) -> bool:
        if self.sitting is None:
            with suppress(IdentityUnknown):
                identity = self.identity
                sitting = self.sittings.chosen(identity) if self.sittings else FIRST
                if sitting is not None:
                    self._open(sitting)
        return self.sitting is not None

    def _open(self, sitting: str) -> None:
        self.sitting, self.answered, self._refused, self._witness = sitting, set(), {}, None
        self.cache = ReplyCache(self._cache_dir, self.identity, sitting=sitting)
        # Kept apart, so that a user whose filter has changed can delete them and no reply.
        self._refusals = ReplyCache(self._cache_dir, self.identity, "refusals", sitting)
        self.callback(self.cache.close)
        self.callback(self._refusals.close)
        with suppress(OSError):  # for `latest_identity`
            os.utime(model_folder(self._cache_dir, self.identity))

    def _reach(self) -> None:
        """Before the first call: start the server, and hear from it which weights it has."""
        if isinstance(self.backend, Server) and not self._is_reached:
            self.backend.start()
            if (identity := identity_of(self.backend)) != vars(self).get("identity"):
                self.identity, self.sitting = identity, None
            self._is_reached = True

    def _checked_sitting(self, wanted: dict[str, Prompt]) -> str:
        """The latest, if the model still gives a sample of its replies word for word."""
        assert self.sittings
        latest, own = self.sittings.latest(self.identity), self.sittings.own(self.identity)
        earlier = ReplyCache(self._cache_dir, self.identity, sitting=latest)
        if not earlier.refresh():
            return latest
        stored = sorted(key for key in wanted if key in earlier)  # digests, so in random order
        if len(stored) <= FEWEST_CHECKED:
            return own
        sample = {key: wanted[key] for key in stored[: max(FEWEST_CHECKED, len(stored) // 10)]}
        self._open(own)
        self._fetch(sample)
        pairs = [(earlier.get(key, ""), self._reply(key, "")) for key in sample]
        changed = sum(
            old.text != new.text or old.served_model not in ("", new.served_model)
            for old, new in pairs
        )
        outcome = "so it is asked everything" if changed else "so its stored replies are used"
        print(
            f"{self.spec.title}: {len(pairs) - changed} of {len(pairs)} replies are as in an "
            f"earlier study, {outcome}.",
            file=sys.stderr,
        )
        return own if changed else latest

    def _missing(self, wanted: dict[str, Prompt]) -> dict[str, Prompt]:
        if not all(map(self._is_known, wanted)):
            self.cache.refresh()
            self._refusals.refresh()
        return {key: prompt for key, prompt in wanted.items() if not self._is_known(key)}

    def _fetch(self, wanted: dict[str, Prompt]) -> None:
        missing = self._missing(wanted)
        self._witness = next((p for key, p in wanted.items() if key in self.cache), self._witness)
        try:
            if missing:
                self._call(missing)
        finally:
            self.answered.update(key for key in wanted if key in self.cache)
            self._store_refusals()

    def _is_known(self, key: str) -> bool:
        return key in self.cache or key in self._refused or key in self._refusals

    def _reply(self, key: str, prompt_id: str) -> Reply:
        if key in self.cache:
            stored = self.cache.get(key, prompt_id)
            mended = getattr(self.backend, "mended", None)
            return mended(stored) if mended else stored
        if key in self._refused:
            return self._refused[key].model_copy(update={"prompt_id": prompt_id})
        return self._refusals.get(key, prompt_id)

    def _call(self, missing: dict[str, Prompt]) -> None:
        # Callers may reuse an id, but a back end tells its replies apart by it.
        key_of: dict[str, str] = {}
        for key, prompt in missing.items():
            key_of[prompt.id if prompt.id not in key_of else f"{prompt.id}#{key[:12]}"] = key
        calls = {key: missing[key].model_copy(update={"id": name}) for name, key in key_of.items()}

        def answered_elsewhere() -> list[str]:
            return [calls[key].id for key in self.cache.glance() if key in calls]

        self.cache.open_for_writing(self._this_machine)
        started = time.monotonic()
        if isinstance(self.backend, Server):
            replies = self.backend.complete([*calls.values()], answered_elsewhere, self._witness)
        else:
            replies = self.backend.complete([*calls.values()])
        try:
            # The delay keeps a caller's many short requests quiet; a log needs few updates.
            pace: dict[str, Any] = {"delay": 3, "mininterval": 0.5 if sys.stderr.isatty() else 10}
            with tqdm(total=len(calls), desc=self.spec.title, unit="reply", **pace) as progress:
                for reply in replies:
                    if reply.finish_reason == "refused":
                        self._refused[key_of[reply.prompt_id]] = reply
                    else:
                        self.cache.put(key_of[reply.prompt_id], reply)
                    self.calls += reply.refusal != BUDGET
                    progress.update()
        finally:
            self.seconds += time.monotonic() - started
            if isinstance(replies, Generator):
                replies.close()
        self.cache.refresh()  # where another study was first, its reply stands for both
        with suppress(IdentityUnknown):
            can_say = self._is_reached and self.backend.pinned
            if can_say and identity_of(self.backend) != self.identity:
                raise MedsensError(f"{self.spec.title} got new weights mid-run. Run again.")
        if dropped := [name for name, key in key_of.items() if not self._is_known(key)]:
            raise MedsensError(
                f"{self.spec.title} gave no reply to {len(dropped)} of {len(calls)} prompts, such "
                f"as {dropped[0]}. The others are in the cache; run the study again."
            )

    @cached_property
    def _this_machine(self) -> dict[str, Any] | None:
        return getattr(self.backend, "hardware", lambda: None)()

    def _store_refusals(self) -> None:
        if not self.answered:  # then the set-up may be at fault, and be mended
            return
        for key in [key for key, reply in self._refused.items() if reply.refusal in LASTING]:
            self._refusals.open_for_writing(None)
            self._refusals.put(key, self._refused.pop(key))
