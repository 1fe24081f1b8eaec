"""Keeps the folders that hold patients' text from the machine's other users."""

import grp
import os
import stat
from collections.abc import Iterable
from pathlib import Path

from medsens.config import Config
from medsens.errors import MedsensError

PRIVATE, SHARED = 0o077, 0o007  # umasks


def protect(config: Config) -> None:
    """For the files that this process and its jobs will write, and those written before."""
    os.umask(SHARED if config.share_with else PRIVATE)
    folders = [Path("results", config.study), Path("reviews", config.study), Path(".snakemake")]
    cache = Path(config.cache_dir).expanduser()
    if config.share_with is None:
        for folder in _own([*folders, cache / "replies"]):
            folder.chmod(stat.S_IRWXU)
        return
    group = _group_id(config.share_with)
    for folder in (*folders, cache):
        folder.mkdir(parents=True, exist_ok=True)
    for folder in _own([*folders, *cache.glob("*/")]):
        if (folder.stat().st_gid, stat.S_IMODE(folder.stat().st_mode)) != (group, 0o2770):
            _share([*folder.rglob("*"), folder], group)
    _share([Path("results"), Path("reviews"), cache], group)


def _own(paths: Iterable[Path]) -> list[Path]:
    return [path for path in paths if path.exists() and path.stat().st_uid == os.getuid()]


def _share(paths: list[Path], group: int) -> None:
    for path in _own(path for path in paths if not path.is_symlink() or path == paths[-1]):
        os.chown(path, -1, group)
        path.chmod(0o2770 if path.is_dir() else 0o660)  # a folder hands its group to new files


def _group_id(name: str) -> int:
    try:
        group = grp.getgrnam(name).gr_gid
    except KeyError:
        raise MedsensError(f"share_with: this machine has no group '{name}'.") from None
    if os.getuid() and group not in (os.getgid(), *os.getgroups()):
        raise MedsensError(f"share_with: you are not in the group '{name}'; `id -Gn` lists yours.")
    return group
