"""Calls a perturbation that a user wrote."""

import random

from medsens import own_code
from medsens.errors import MedsensError
from medsens.perturb.base import distinct
from medsens.perturb.edits import Rewrite
from medsens.records import Edit


def custom_rewrites(name: str, reference: str, text: str, rng: random.Random) -> list[Rewrite]:
    """The function takes (text, rng) and returns a new text, a list of them, or None."""
    function = own_code.load(reference, "perturb.custom")
    try:
        result = function(text, rng)
    except Exception as error:
        raise MedsensError(f"{reference} raised {error!r} on the stem {text[:80]!r}.") from error
    texts = [] if result is None else [result] if isinstance(result, str) else result
    if not isinstance(texts, list | tuple) or not all(isinstance(new, str) for new in texts):
        raise MedsensError(f"{reference} must return a str, a list of str or None, not {result!r}.")
    return distinct(
        (Rewrite(new, (Edit(family=name, before=text, after=new),)) for new in texts), text
    )
