"""A finished study as one zip file, from which its tables can be made again anywhere."""

import json
import zipfile
import zlib
from pathlib import Path
from typing import Any, NamedTuple

from packaging.version import Version

from medsens.analysis.baseline_files import earlier_scores, study_files
from medsens.conditions.review import review_folder
from medsens.config import Config
from medsens.config.load import parse_config
from medsens.errors import MedsensError
from medsens.jobs.evidence import read_manifest, stored_config
from medsens.jobs.freeze import FILE, freeze_stored
from medsens.jobs.manifest import file_digest, file_digests, stored_digests

ARCHIVE_FORMAT = 1
INDEX = "archive.json"
MAX_UNPACKED_BYTES = 20 * 10**9
_TABLES = ("metrics.csv", "tables/*.csv")
# Settings that name a file which the analysis reads.
_USERS_FILES = (("report", "cited"), ("grading", "labels"))
# Each release that corrected how tables are made from scores, and the tables that it left alone.
CORRECTIONS = {"0.2.0": {"metrics.csv", "tables/table4.csv"}}


class Unpacked(NamedTuple):
    configfile: Path
    study_dir: Path
    tables: dict[str, str]  # each table's digest when it was archived
    release: str  # that made them


def write_archive(study: str, path: Path) -> None:
    """The config is the one in the manifest: what really ran, with nothing secret."""
    folder = Path("results", study)
    manifest = read_manifest(folder)
    config = stored_config(manifest)
    if altered := _altered_file(folder, manifest):
        raise MedsensError(
            f"{altered} has changed since the study finished. Run the study again first."
        )
    names = ["manifest.json", *(manifest.get("files") or stored_digests(folder, config))]
    members = {(folder / name).as_posix(): folder / name for name in names}
    settings = manifest["config"] | {"curves": config.curves.model_dump(mode="json")}
    for section, key in _USERS_FILES:
        if name := settings.get(section, {}).get(key):
            inside = f"{folder.as_posix()}/inputs/{key}/{Path(name).name}"
            members[inside], settings[section][key] = Path(name).expanduser(), inside
    if earlier := sorted(set(earlier_scores(parse_config(settings)).values())):
        home, copy = earlier[0].resolve().parents[2], folder / "inputs" / "baseline"
        for file in (*earlier, *study_files(earlier[0])):
            members[(copy / file.resolve().relative_to(home)).as_posix()] = file
        one_model = copy / "models" / earlier[0].parent.name
        settings["verdict"]["baseline"] = (copy if earlier[1:] else one_model).as_posix()
    sheets = [*review_folder(study).rglob("*"), *folder.glob("medfuzz/review*")]
    members |= {file.as_posix(): file for file in sheets if file.is_file()}
    index = {"format": ARCHIVE_FORMAT, "config": settings, "tables": file_digests(folder, _TABLES)}
    unfinished = path.with_name(f"{path.name}.part")
    with zipfile.ZipFile(unfinished, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.writestr(INDEX, json.dumps(index, indent=2))
        for name, file in members.items():
            archive.write(file, name)
    unfinished.replace(path)


def _altered_file(folder: Path, manifest: dict[str, Any]) -> Path | None:
    for name, digest in manifest.get("files", {}).items():
        if not (path := folder / name).is_file() or file_digest(path) != digest:
            return path
    return None


def compare_tables(unpacked: Unpacked) -> str:
    """Says which tables were rebuilt alike. A difference that no correction explains raises."""
    rebuilt = file_digests(unpacked.study_dir, _TABLES)
    changed = [name for name, digest in unpacked.tables.items() if rebuilt.get(name) != digest]
    since = [kept for one, kept in CORRECTIONS.items() if Version(one) > Version(unpacked.release)]
    metrics = unpacked.study_dir / "metrics.csv"
    if since and metrics.is_file() and b"format_spread" in metrics.read_bytes():
        since.append({"tables/table4.csv"})  # 0.2.0 corrected that one metric's interval
    if unexplained := [name for name in changed if all(name in kept for kept in since)]:
        raise MedsensError(
            f"These tables differ from the archived study's: {', '.join(unexplained)}. No "
            "correction to medsens explains that, so they do not follow from the archive's scores."
        )
    same = f"{len(unpacked.tables) - len(changed)} tables are the same as the archived study's."
    if not changed:
        return f"All {same}"
    return (
        f"{same} These were corrected, or dropped as empty, after medsens {unpacked.release}, "
        f"as CHANGELOG.md explains: {', '.join(changed)}."
    )


def unpack(path: Path, into: Path) -> Unpacked:
    """Puts the study where a run would have, and overwrites nothing."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise MedsensError(f"{path} unpacks to over {MAX_UNPACKED_BYTES // 10**9} GB.")
            index = json.loads(archive.read(INDEX))
            if index["format"] > ARCHIVE_FORMAT:
                raise MedsensError(f"{path} was written by a newer medsens. Upgrade to replay it.")
            config, tables = parse_config(index["config"]), index["tables"]
            names = [name for name in archive.namelist() if name != INDEX]
            _check_places(names, config, path, into)
            if damaged := archive.testzip():
                raise zipfile.BadZipFile(damaged)
            archive.extractall(into, names)
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, TypeError):
        raise MedsensError(f"{path} is damaged, or is not a medsens archive.") from None
    study_dir = into / "results" / config.study
    manifest = read_manifest(study_dir)
    if altered := _altered_file(study_dir, manifest):
        raise MedsensError(f"{path} was altered: {altered} is not what the study wrote.")
    if config.sensitivity and not (study_dir / FILE).exists():
        freeze_stored(study_dir, config, study_dir / FILE)
    configfile = study_dir / "replay.json"
    configfile.write_text(json.dumps(index["config"] | {"replayed": True}), encoding="utf-8")
    return Unpacked(configfile, study_dir, tables, manifest["versions"]["medsens"])


def _check_places(names: list[str], config: Config, path: Path, into: Path) -> None:
    homes = [Path("results", config.study), review_folder(config.study)]
    for name in map(Path, names):
        if ".." in name.parts or not any(name.is_relative_to(home) for home in homes):
            raise MedsensError(f"{path} holds {name}, which is no part of its study.")
    if taken := next((into / home for home in homes if (into / home).exists()), None):
        raise MedsensError(f"{taken} exists already. Replay into another folder, with --into DIR.")
