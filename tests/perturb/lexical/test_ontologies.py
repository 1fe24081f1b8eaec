import pytest
from ontologies import compare, disputed, is_confirmed, load_ontologies

from medsens.lexicon import Concept, Term

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def ontologies(benchmark_data):
    return load_ontologies(benchmark_data)


def test_no_row_pairs_what_an_ontology_keeps_apart(lexicon, ontologies):
    rows = list(compare(lexicon.concepts, ontologies))
    assert disputed(rows) == {}
    assert sum(is_confirmed(pairs) for _, pairs in rows) > len(rows) / 5


@pytest.mark.parametrize(
    "names", [("hepatitis", "viral hepatitis"), ("artery", "aorta"), ("seizure", "tonic seizure")]
)
def test_a_narrower_name_is_found(ontologies, names):
    planted = Concept("X:1", tuple(map(Term, names)), "test", "other")
    assert list(disputed(compare([planted], ontologies))) == [names]
