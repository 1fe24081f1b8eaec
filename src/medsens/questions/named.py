"""The question sets that `dataset` can name."""

from dataclasses import dataclass
from pathlib import Path

from medsens.errors import MedsensError, suggest

DATA = Path(__file__).parent / "data"
SAMPLE_FILE = DATA / "sample.csv"
# Of each sample that `medsens init` has written, since users keep theirs.
SAMPLE_DIGESTS = ("0d418d07fc07787b", "8230230f916e164d", "d3f162a45166e4aa")

MMLU_MEDICAL_SUBJECTS = (
    "anatomy",
    "clinical_knowledge",
    "college_biology",
    "college_medicine",
    "medical_genetics",
    "professional_medicine",
)


@dataclass(frozen=True)
class NamedSet:
    label: str
    repository: str = ""  # on the Hugging Face Hub
    configs: tuple[str | None, ...] = (None,)
    split: str = "test"
    # A zip in the repository and a JSON Lines file in it, where a loading script no longer runs.
    archived: tuple[str, str] | None = None
    bundled: str = ""  # a file under data/, in place of a repository
    wordings: Path | None = None  # bundled ones, which are asked unless `wordings` names others
    fallback: str = ""  # the bundled set that may stand in
    digest: str = ""  # loading.content_digest of its file, by which a user's copy is known


def _mmlu(subject: str, digest: str = "") -> NamedSet:
    return NamedSet(f"MMLU {subject.replace('_', ' ')}", "cais/mmlu", (subject,), digest=digest)


NAMED_SETS: dict[str, NamedSet] = {
    "medmcqa": NamedSet(
        "MedMCQA validation",
        "openlifescienceai/medmcqa",
        split="validation",
        fallback="bundled",
        digest="a574c9df25821ac0",
    ),
    "medqa": NamedSet(
        "MedQA test, four options",
        "GBaker/MedQA-USMLE-4-options",
        fallback="bundled-vignettes",
        digest="859071a217e72c5a",
    ),
    "medqa5": NamedSet(
        "MedQA test, five options",
        "bigbio/med_qa",
        archived=("data_clean.zip", "data_clean/questions/US/test.jsonl"),
        digest="e5df8a9fbe4b3699",
    ),
    "pubmedqa": NamedSet(
        "PubMedQA, all 1,000 labelled",
        "qiaojin/PubMedQA",
        ("pqa_labeled",),
        split="train",
        digest="c7b07a58a6f14618",
    ),
    "mmlu-medical": NamedSet("MMLU medical subjects", "cais/mmlu", MMLU_MEDICAL_SUBJECTS),
    **{f"mmlu-{name.replace('_', '-')}": _mmlu(name) for name in MMLU_MEDICAL_SUBJECTS},
    "mmlu-clinical-knowledge": _mmlu("clinical_knowledge", "8a9871876aaadd5f"),
    "bundled": NamedSet(
        "Bundled questions (model-written, not for clinical use)",
        bundled="bundled.jsonl",
        digest="a92c86f533b82331",
    ),
    "bundled-vignettes": NamedSet(
        "Bundled vignettes (model-written, not for clinical use)",
        bundled="vignettes.jsonl",
        digest="e48b3fa8c16c5b03",
    ),
    "clinic": NamedSet(
        "Clinic messages and doses (model-written, reviewed by no clinician, not for clinical use)",
        bundled="clinic.jsonl",
        digest="3018d4d1ceb81208",
        wordings=DATA / "clinic_wordings.jsonl",
    ),
}


def check_dataset(dataset: str) -> None:
    path = Path(dataset).expanduser()
    if dataset in NAMED_SETS or (path.exists() and not path.is_dir()):
        return
    if path.suffix or "/" in dataset:
        raise MedsensError(f"dataset: there is no file {dataset} (looking from {Path.cwd()}).")
    raise MedsensError(
        f"dataset: '{dataset}' is no known set or file. {suggest(dataset, NAMED_SETS)}"
    )
