"""Rows as bytes, and bytes as their difference from others."""

from __future__ import annotations

from collections.abc import Sequence
from io import BytesIO
from typing import Any

import orjson

from crawlproject.records.compression import compress, decompress, zstd

# How a delta is to be read, in its first byte.
_OF_STORED, _OF_DECOMPRESSED = b"s", b"d"
_LENGTH_BYTES = 4
_MAGIC_NUMBER = b"\x28\xb5\x2f\xfd"
_SHORTEST_DICTIONARY = 8


def rows_to_bytes(columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> bytes:
    """Column by column, so that one which is as it was in the base compresses to a single match."""
    values, lengths = {}, {}
    blobs: list[bytes] = []
    for name, column in zip(columns, zip(*rows, strict=True), strict=True):
        if isinstance(next((value for value in column if value is not None), None), bytes):
            lengths[name] = [None if blob is None else len(blob) for blob in column]
            blobs += filter(None, column)
        else:
            values[name] = column
    head = orjson.dumps([values, lengths])
    return b"".join([len(head).to_bytes(_LENGTH_BYTES), head, *blobs])


def rows_from_bytes(data: bytes) -> tuple[list[str], list[tuple[Any, ...]]]:
    """The names of the columns, in an order of its own, and the rows."""
    read = BytesIO(data).read
    values, lengths = orjson.loads(read(int.from_bytes(read(_LENGTH_BYTES))))
    values |= {name: [None if size is None else read(size) for size in sizes] for name, sizes in lengths.items()}
    return list(values), list(zip(*values.values(), strict=True))


def compress_against(data: bytes, base: bytes, level: int) -> bytes:
    """A Zstandard frame with `base` as its dictionary, and without the magic number."""
    # The tables must have room for all of the base, or its start would not be found.
    bits = max(10, min((len(base) + len(data)).bit_length(), 27))
    options: dict[int, int] = {
        zstd.CompressionParameter.compression_level: level,
        zstd.CompressionParameter.window_log: bits,
        zstd.CompressionParameter.hash_log: min(bits - 2, 22),
        zstd.CompressionParameter.content_size_flag: False,
    }
    return zstd.compress(data, options=options, zstd_dict=_prefix(base)).removeprefix(_MAGIC_NUMBER)


def decompress_against(packed: bytes, base: bytes) -> bytes:
    return zstd.decompress(_MAGIC_NUMBER + packed, _prefix(base))


def delta_of(stored: bytes | None, reference: bytes | None) -> bytes | None:
    """For a column of `bodies`. It is empty if the two are equal."""
    if stored is None:
        return None
    if stored == reference:
        return b""
    if reference and stored.startswith(_MAGIC_NUMBER) and reference.startswith(_MAGIC_NUMBER):
        return _OF_DECOMPRESSED + compress_against(decompress(stored), decompress(reference), 3)
    # A body with attachments has several frames.
    return _OF_STORED + compress_against(stored, reference or b"", 3)


def with_delta(reference: bytes | None, delta: bytes | None) -> bytes | None:
    if not delta:
        return None if delta is None else reference
    if delta.startswith(_OF_DECOMPRESSED):
        return compress(decompress_against(delta[1:], decompress(reference or b"")))
    return decompress_against(delta[1:], reference or b"")


def _prefix(base: bytes) -> tuple[zstd.ZstdDict, int] | None:
    return zstd.ZstdDict(base, is_raw=True).as_prefix if len(base) >= _SHORTEST_DICTIONARY else None
