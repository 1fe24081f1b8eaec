"""Models under test: one small interface, its back ends, and the reply cache."""

from medsens.models.backends import is_live, open_backend, open_in_study, open_model
from medsens.models.base import Backend
from medsens.models.cached import CachedModel
from medsens.models.server import Server

__all__ = [
    "Backend",
    "CachedModel",
    "Server",
    "is_live",
    "open_backend",
    "open_in_study",
    "open_model",
]
