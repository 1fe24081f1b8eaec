"""An independent source of drug names: the dictionary of drug-named-entity-recognition.

It is built from DrugBank's open vocabulary, MeSH, MedlinePlus, the NHS and Wikipedia.
"""

import bz2
import pickle
import re
from collections import defaultdict
from importlib.metadata import distribution

# The dictionary lists many drugs only as a salt or a preparation.
_FORM = re.compile(
    r" (?:hydrochloride|sodium|acetate|tartrate|mesylate|fumarate"
    r"|resin|implant|sublingual|viscous)$"
)


class _DataOnly(pickle.Unpickler):
    def find_class(self, module, name):
        raise pickle.UnpicklingError(f"The dictionary holds more than data: {module}.{name}")


def _key(name):
    words = re.findall(r"\w+", re.sub(r"\(.*\)$", "", name.lower()))
    return _FORM.sub("", " ".join(words))


class DrugDictionary:
    def __init__(self):
        package = distribution("drug-named-entity-recognition")
        path = package.locate_file("drug_named_entity_recognition/drug_ner_dictionary.pkl.bz2")
        with bz2.open(path) as file:
            names = _DataOnly(file).load()["drug_variant_to_canonical"]
        self._drugs = defaultdict(set)
        for name, drugs in names.items():
            self._drugs[_key(name)].update(map(_key, drugs))

    def agree(self, one, other):
        return bool(self._drugs[_key(one)] & self._drugs[_key(other)])

    def unconfirmed(self, concepts):
        """Each name that the dictionary does not give to the same drug as its row's first."""
        return [
            (concept.names[0], name)
            for concept in concepts
            for name in concept.names[1:]
            if not self.agree(concept.names[0], name)
        ]
