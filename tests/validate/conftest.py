import pytest
from default_lexicon import default_lexicon

from medsens.validate import Validator


@pytest.fixture(scope="session")
def validator():
    return Validator(default_lexicon())
