import json
import re
from collections import Counter

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from medsens.config.lexicon import LexiconSettings
from medsens.config.perturb import PerturbSettings
from medsens.errors import MedsensError
from medsens.lexicon import Lexicon, load_lexicon
from medsens.lexicon.bundled import bundled_concepts
from medsens.lexicon.files import data_lines
from medsens.lexicon.filters import is_offensive, safe_terms
from medsens.lexicon.inflect import plural, singular
from medsens.lexicon.names import exact_key
from medsens.lexicon.wording import wording_rules
from medsens.perturb.lexical import LexicalRewriter


def load(*sources):
    return load_lexicon(LexiconSettings(sources=[str(source) for source in sources]))


def names(lexicon):
    return [concept.names for concept in lexicon.concepts]


def saved(tmp_path, text, name="terms.tsv", encoding="utf-8"):
    (tmp_path / name).write_bytes(text.encode(encoding))
    return tmp_path / name


def test_no_bundled_name_has_two_meanings_or_offends():
    terms = [term for concept in bundled_concepts() for term in concept.terms]
    replaced = Counter(exact_key(term.text) for term in terms if term.use != "write")
    assert [key for key, count in replaced.items() if count > 1] == []
    assert [t.text for t in terms if t.use != "read" and is_offensive(t.text)] == []


def test_every_context_is_a_valid_pattern_for_a_listed_name(lexicon):
    for rule in wording_rules():
        assert rule.before != rule.after
        assert all(re.compile(side.removeprefix("!")) for side in (rule.left, rule.right))
    assert all(lexicon.entries(re.split(" [/~] ", line)[0]) for line in data_lines("senses.txt"))


@pytest.mark.parametrize("word", ["tooth", "calculus", "stenosis", "abscess", "ovary", "vertebra"])
def test_a_plural_reads_back(word):
    assert plural(word) != word
    assert singular(plural(word)) == word


def test_hpo_gives_corroborated_findings_only():
    hpo = load("hpo")
    assert hpo.concepts_of("microhematuria") == {"HP:0002907"}
    assert hpo.concepts_of("Microscopic haematuria") == {"HP:0002907"}
    assert not any(map(hpo.concepts_of, ["left", "acute", "onset", "hypomania"]))


@pytest.mark.parametrize(
    ("label", "synonym"),
    [
        ("septicemia", "neonatal septicemia"),
        ("malignancy", "benign neoplasm"),
        ("myocardial infarction", "infarction, myocardial"),
        ("pancreatic enzymes", "more"),
        ("Down syndrome", "mongolism"),
        ("hepatitis", "hepatitis NOS"),
        ("pruritus", "pruritic"),
    ],
)
def test_a_dictionary_entry_is_not_enough(label, synonym):
    assert [term.text for term in safe_terms(label, [synonym])] == [label]


OBO = """format-version: 1.2

[Term]
id: X:1
name: odontalgia
synonym: "dentalgia" EXACT []
synonym: "orofacial pain" BROAD []
synonym: "pulpalgia" NARROW []
synonym: "aching molar" EXACT layperson []
synonym: "neuralgia" EXACT []

[Term]
id: X:2
name: neuralgia

[Term]
id: X:3
name: dropsy
synonym: "hydropsy" EXACT []
is_obsolete: true
"""


def test_an_obo_file_gives_live_exact_synonyms(tmp_path, reword):
    lexicon = load(saved(tmp_path, OBO.replace("\n", "\r\n"), "a.obo", "utf-16"))
    assert names(lexicon) == [("odontalgia", "dentalgia")]
    rewriter = LexicalRewriter(lexicon, PerturbSettings())
    assert reword("He has odontalgia.", by=rewriter) == "He has dentalgia."


def test_a_scispacy_knowledge_base(tmp_path):
    entities = [
        ("C1", "Odontalgia", ["Dentalgia", "Pain, Tooth", "Acute odontalgia"], ["T184"]),
        ("C2", "Laterality", ["Sidedness"], ["T082"]),
        ("C3", "Furosemide", ["Lasix"], ["T121"]),
    ]
    keys = ("concept_id", "canonical_name", "aliases", "types")
    lines = [json.dumps(dict(zip(keys, entity, strict=True))) for entity in entities]
    lexicon = load(f"scispacy:{saved(tmp_path, chr(10).join(lines), 'kb.jsonl')}")
    assert names(lexicon) == [("Odontalgia", "Dentalgia"), ("Furosemide", "Lasix")]
    assert lexicon.entries("Lasix")[0].term.use == "read"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "C1\tperlèche\tcheilosis\nC2\tcoryza\trhinitis\n",
        "C1\tperlèche\r\nC2\tcoryza\r\n\r\nC1\tcheilosis\r\nC2\t rhinitis \t\t",
        "# ours, all ours\nperlèche\tcheilosis\ncoryza\trhinitis",
        "C1,perlèche|cheilosis|Perlèche\nC2,coryza|rhinitis|coryza",
        "perlèche|cheilosis\ncoryza|rhinitis",
        "Our terms\n Concept ID ;Name;Synonyms;Notes\n1;perlèche;cheilosis;new\n2;coryza;rhinitis",
        "term,source,synonym 1\nperlèche,book,cheilosis\ncoryza,web,rhinitis",
        "concept\tname\nC1\tperlèche; cheilosis\nC2\tcoryza\trhinitis",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text, encoding):
    lexicon = load(saved(tmp_path, text, encoding=encoding))
    assert names(lexicon) == [("perlèche", "cheilosis"), ("coryza", "rhinitis")]


def test_a_workbook_with_brands(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["id", "generic name", "brand"])
    book.active.append([7, "examplamide", "Exampra"])
    book.save(tmp_path / "drugs.xlsx")
    rewriter = LexicalRewriter(load(tmp_path / "drugs.xlsx"), PerturbSettings())
    assert [site.after for site in rewriter.drug_sites("He takes examplamide.")] == ["Exampra"]


WORDS = st.text("bcdfg", min_size=4, max_size=8)


@given(st.lists(WORDS, min_size=2, max_size=9, unique=True), st.sampled_from("\t,;|"))
def test_no_name_of_a_row_is_lost(tmp_path_factory, words, delimiter):
    path = saved(
        tmp_path_factory.mktemp("table"), delimiter.join(["C1", *words]).replace("|", "\t", 1)
    )
    assert names(load(path)) == [tuple(words)]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.tsv", "", "is empty"),
        ("a.tsv", "C1\tfever\nC2\tcoryza", "gives no concept two names"),
        ("a.tsv", "C1\tfever\tpyrexia\nC2", "row 2: it has no name"),
        ("a.tsv", "C1\ta\tb\n\nC2\tc\td\ncoryza\trhinitis", "row 4: the other rows start"),
        ("a.tsv", "id\tname\n\tfever", "row 2: 'fever' has no concept id"),
        ("a.tsv", "C1\tfever\t" + "word " * 50, "row 1: .* is over 200 characters"),
        ("a.obo", "fever", "Is it an OBO file"),
        ("a.obo", "[Term]\nid: X:1\nname: fever", "no usable exact synonym"),
        ("a.pdf", "", "not a known source"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, name, text, message):
    with pytest.raises(MedsensError, match=message):
        load(saved(tmp_path, text, name))


@pytest.mark.parametrize(
    ("source", "message"),
    [("hpp", "mean 'hpo'"), ("scispacy:umsl", "mean 'umls'"), ("gone.tsv", "does not exist")],
)
def test_a_mistyped_source(source, message):
    with pytest.raises(MedsensError, match=message):
        load(source)


def test_a_name_that_is_left_out_is_reported(tmp_path, caplog):
    path = saved(tmp_path, "C1\t2,3-BPG\t2,3-DPG\tglycerate, bisphospho")
    assert names(load(path)) == [("2,3-BPG", "2,3-DPG")]
    assert "row 1: 'glycerate, bisphospho' is left out" in caplog.text


def test_a_later_source_decides_and_ids_do_not_merge_across_files(tmp_path):
    first = saved(tmp_path, "1\tcoryza\trhinitis\n2\tfever\tpyrexia", "a.tsv")
    lexicon = load(first, saved(tmp_path, "1\tfever\tfebrility", "b.tsv"))
    assert names(lexicon) == [("coryza", "rhinitis"), ("fever", "febrility")]
    assert lexicon.concepts_of("coryza").isdisjoint(lexicon.concepts_of("fever"))


def test_a_stored_lexicon_reads_back_unless_cut_short(tmp_path, lexicon):
    path = tmp_path / "lexicon.jsonl"
    lexicon.write(path)
    assert Lexicon.read(path).concepts == lexicon.concepts
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(MedsensError, match="cut short"):
        Lexicon.read(path)


def test_a_tab_in_a_cell_does_not_make_a_table_of_tabs(tmp_path):
    text = "id,name,synonyms\nC1,tooth\tache,odontalgia\nC2,zorbia,quillia\n"
    assert names(load(saved(tmp_path, text, "terms.csv")))[0] == ("tooth ache", "odontalgia")
