"""The largest inputs that are read. Each limit is far above real use, and is checked before the work it would cause."""

import zipfile

import psutil

from latentsig.core.errors import InputError

SAMPLES = 100_000
ROWS = 1_000_000
COHORTS = 500
LINE_CHARACTERS = 32 << 20
TABLE_CHARACTERS = 512 << 20
SOFT_CHARACTERS = 4 << 30
GTF_CHARACTERS = 8 << 30
R_BYTES = 16 << 30
SHEET_CELLS = 100_000_000
# Real expression tables shrink 2 to 60 times. Small files may shrink more.
EXPANSION = 250
ALWAYS_UNPACKED = 32 << 20


def check_shape(name: str, rows: int, columns: int, in_memory: bool = True) -> None:
    """Either axis may hold the samples."""
    if max(rows, columns) > ROWS or min(rows, columns) > SAMPLES:
        raise InputError(
            f"{name}: {rows:,} x {columns:,} exceeds the limit of {SAMPLES:,} samples and {ROWS:,} genes. Split the"
            " file, or keep only the rows that you need."
        )
    needed = 8 * rows * columns
    available = psutil.virtual_memory().available
    if in_memory and needed > available:
        raise InputError(
            f"{name}: reading {rows:,} x {columns:,} values needs {needed / 1e9:.1f} GB, and {available / 1e9:.1f} GB "
            "of memory is free. Use a larger machine, or fewer samples."
        )


def check_expansion(name: str, packed: int, unpacked: int) -> None:
    if unpacked > max(ALWAYS_UNPACKED, EXPANSION * packed):
        raise InputError(
            f"{name}: it unpacks to over {EXPANSION} times its size, which no real table does. "
            "If you trust it, unpack it yourself and save it as plain text."
        )


def check_r_size(name: str, unpacked: int) -> None:
    """The parser holds the file's bytes, and its objects beside them."""
    if unpacked > R_BYTES or 2 * unpacked > psutil.virtual_memory().available:
        raise InputError(
            f"{name}: it unpacks to over {unpacked / 1e9:.1f} GB, which exceeds the limit of {R_BYTES >> 30} GB or too"
            " much for the free memory. Save only the matrix that you need."
        )


def unpacked_size(archive: zipfile.ZipFile) -> int:
    return sum(member.file_size for member in archive.infolist())
