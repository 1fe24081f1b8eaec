"""The table of back ends, and the ways to open a model."""

from pathlib import Path
from typing import Any

from medsens import own_code
from medsens.config import Config, ModelSpec
from medsens.errors import MedsensError, suggest
from medsens.models.base import Backend
from medsens.models.budget import Meter
from medsens.models.cached import CachedModel, identity_of
from medsens.models.function import FunctionBackend
from medsens.models.local import TransformersBackend
from medsens.models.ollama import OllamaBackend
from medsens.models.openai import OpenAIBackend
from medsens.models.recorded import RecordedBackend
from medsens.models.server import Server
from medsens.models.service import HttpBackend
from medsens.models.sittings import Sittings

BACKENDS: dict[str, type[Backend]] = {
    "transformers": TransformersBackend,
    "openai": OpenAIBackend,
    "ollama": OllamaBackend,
    "http": HttpBackend,
    "python": FunctionBackend,
    "recorded": RecordedBackend,
}


def open_backend(spec: ModelSpec) -> Backend:
    if spec.backend in BACKENDS:
        return BACKENDS[spec.backend](spec)
    if ":" not in spec.backend:
        raise MedsensError(
            f"backend: '{spec.backend}' is not known. {suggest(spec.backend, BACKENDS)} Name one "
            "of your own as module:Class or file.py:Class."
        )
    kind = own_code.load(spec.backend, "backend")
    if not (isinstance(kind, type) and issubclass(kind, Backend)):
        raise MedsensError(
            f"backend: {spec.backend} must subclass medsens.models.Server or Backend."
        )
    return kind(spec)


def open_model(spec: ModelSpec, cache_dir: str | Path) -> CachedModel:
    """Outside any study: with no budget, and with every stored reply taken on trust."""
    return CachedModel(open_backend(spec), spec, cache_dir)


def open_in_study(config: Config, name: str, tested: bool = True) -> CachedModel:
    """Its calls count against the budget. `tested` is false for a grader, writer or attacker."""
    model = open_model(config.spec(name), config.cache_dir)
    backend, has_twin = model.backend, False
    if isinstance(backend, Server):
        backend.meter = Meter(config, name)
        has_twin = not backend.pinned and _has_twin(config, name, backend)
    if tested and backend.live:
        model.sittings = Sittings(config, name, backend, has_twin)
    return model


def _has_twin(config: Config, name: str, server: Server) -> bool:
    """Whether a model with the same cache key is on another server, or is compared with it."""

    def route(one: Server) -> object:
        return one.address(), one.spec.base_url, one.spec.api_key_env, one.spec.headers

    for other in set(config.called_models) - {name}:
        if (spec := config.spec(other)).backend == server.spec.backend:
            rival: Any = open_backend(spec)
            is_compared = config.verdict.baseline in (name, other)
            is_copy = spec.deciding_settings() == config.spec(name).deciding_settings()
            if identity_of(rival) == identity_of(server) and (
                route(rival) != route(server) or (is_compared and is_copy)
            ):
                return True
    return False


def is_live(spec: ModelSpec) -> bool:
    """Whether it can be asked a new prompt. This runs none of the user's code."""
    return BACKENDS.get(spec.backend, Backend).live


def check_settings(config: Config) -> None:
    """Raise for all that the back ends refuse. A user's class is loaded only if it is called."""
    faults = []
    for name, spec in config.catalogue.items():
        try:
            if ":" not in spec.backend or name in config.called_models:
                open_backend(spec)
        except MedsensError as fault:
            faults.append(f"\n  - catalogue.{name}: {fault}")
    if faults:
        raise MedsensError(f"The config is not valid:{''.join(faults)}")
