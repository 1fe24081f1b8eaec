"""The table of back ends."""

from medsens import own_code
from medsens.config import Config, ModelSpec
from medsens.errors import MedsensError, suggest
from medsens.models.base import Backend
from medsens.models.function import FunctionBackend
from medsens.models.local import TransformersBackend
from medsens.models.ollama import OllamaBackend
from medsens.models.openai import OpenAIBackend
from medsens.models.recorded import RecordedBackend
from medsens.models.service import HttpBackend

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
