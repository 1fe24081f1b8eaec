"""Reads the text files that people type or save, whatever saved them."""

import math
import os
import re
import sys
import zlib
from pathlib import Path

from charset_normalizer import from_bytes

from medsens.errors import MedsensError

MAX_FILE_BYTES = 500 * 10**6

_LIMIT = f"{MAX_FILE_BYTES / 1e6:,.0f} MB"
_UNICODE = ["utf_8", "utf_16", "utf_32"]
_UNMARKED = ["utf_16_le", "utf_16_be", "utf_32_le", "utf_32_be", "cp1252"]


def read_start(path: str | Path) -> bytes:
    """The first bytes of a file that exists, can be opened and is not oversized."""
    path = Path(path)
    try:
        if path.is_dir():
            raise MedsensError(f"{path} is a folder. Name a file inside it.")
        if (size := path.stat().st_size) > MAX_FILE_BYTES:
            raise MedsensError(
                f"{path} is {size / 1e6:,.0f} MB, over the limit of {_LIMIT}. "
                "Check that it is the right file, or split it."
            )
        if not path.is_file():
            return b""  # a pipe can be read only once
        with open(path, "rb") as file:
            return file.read(4096)
    except FileNotFoundError:
        raise MedsensError(
            f"{path} does not exist. Check the path; a relative one starts from {Path.cwd()}."
        ) from None
    except OSError as error:
        raise MedsensError(f"{path} cannot be read: {error.strerror}.") from None


def read_text(path: str | Path, encoding: str | None = None) -> str:
    """Unicode, or else `encoding` or Windows-1252; with plain newlines and no byte-order mark."""
    read_start(path)
    with open(path, "rb") as file:
        data = file.read() if Path(path).is_file() else file.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise MedsensError(f"{path} is over the limit of {_LIMIT}. Split it.")
    allowed = _UNICODE + ([encoding] if encoding else _UNMARKED)
    # Its ranking is by how like prose a reading is, which UTF-8 full of symbols can lose.
    ranked = from_bytes(data, cp_isolation=allowed, threshold=math.inf, preemptive_behaviour=False)
    found = min(ranked, key=lambda one: one.encoding != "utf_8" or b"\0" in data, default=None)
    if found is None or "\0" in (text := str(found)):
        raise MedsensError(
            f"{path} is not a text file in Unicode or {encoding or 'Windows-1252'}. It may be an "
            "old (.xls) or password-protected Office file, or compressed with gzip. Save it as "
            'UTF-8 ("CSV UTF-8" in Excel), or name its encoding with read.encoding.'
        )
    if found.encoding == "cp1252" and not encoding:
        notice(
            f"{path} is not Unicode, so it was read as Windows-1252 (cp1252). If its symbols or "
            "accents come out wrong, save it as UTF-8, or set read.encoding (such as mac_roman)."
        )
    # Files that were joined end to end have a mark at the start of each part.
    return re.sub(r"\r\r?\n|\r", "\n", text.rstrip("\x1a").replace("\ufeff", ""))


def notice(message: str) -> None:
    """Once, however often the file is read; a run's jobs inherit the list of those given."""
    given = os.environ.get("MEDSENS_NOTICES", "")
    key = f"{zlib.crc32(ascii(message).encode()):08x} "
    if key not in given:
        os.environ["MEDSENS_NOTICES"] = given[-900:] + key
        print(f"Note: {message}", file=sys.stderr)
