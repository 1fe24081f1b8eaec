"""Where the scores of `verdict.baseline` are. Light, since the workflow imports it."""

from pathlib import Path

from medsens.config import Config, slug
from medsens.errors import MedsensError, suggest

RESULTS = Path("results")


def earlier_scores(config: Config) -> dict[str, Path]:
    """Each model's counterpart in an earlier study; empty where the baseline is not a study."""
    name = config.verdict.baseline
    if name is None or name in config.models:
        if name and len(config.models) == 1:
            raise MedsensError(f"'{name}' is the only model. List the new one in models too.")
        return {}
    for folder in (RESULTS / name, Path(name).expanduser()):
        found = [*folder.glob("scores.jsonl"), *sorted(folder.glob("models/*/scores.jsonl"))]
        if found:
            break
    else:
        if config.replayed:
            return {}
        studies = {path.parents[2].name for path in RESULTS.glob("*/models/*/scores.jsonl")}
        raise MedsensError(
            f"'{name}' is neither one of this study's models nor a finished study. "
            + suggest(name, [*config.models, *sorted(studies - {config.study})])
        )
    if found[0].resolve().parents[2] == (RESULTS / config.study).resolve():
        raise MedsensError(f"'{name}' is this study. Give the new run another `study` name.")
    by_folder = {path.parent.name: path for path in found}
    if len(found) > 1 and (new := [m for m in config.models if slug(m) not in by_folder]):
        raise MedsensError(
            f"{folder} has several models, and none is {new[0]}. Name the folder of one, such as "
            f"{found[0].parent}."
        )
    return {model: by_folder.get(slug(model), found[0]) for model in config.models}


def study_files(scores: Path) -> tuple[Path, Path]:
    """The sample and the variants that these scores belong to."""
    folder = scores.resolve().parents[2]
    asked = folder / "wordings.jsonl", folder / "variants" / "variants.jsonl"
    files = folder / "questions" / "sample.jsonl", next(filter(Path.is_file, asked), asked[0])
    if lacking := [path for path in files if not path.is_file()]:
        raise MedsensError(f"The baseline study lacks {lacking[0]}. Copy its whole folder.")
    return files
