"""Rows as bytes, and bytes as their difference from others."""

from __future__ import annotations

from collections.abc import Sequence
from io import BytesIO
from typing import Any

import orjson
import zstandard

from crawlproject.records.compression import compress, decompress

# How a delta is to be read, in its first byte.
_OF_STORED, _OF_DECOMPRESSED = b"s", b"d"
_LENGTH_BYTES = 4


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
    parameters = zstandard.ZstdCompressionParameters.from_level(
        level,
        source_size=len(data),
        dict_size=len(base),
        window_log=bits,
        hash_log=min(bits - 2, 22),
        format=zstandard.FORMAT_ZSTD1_MAGICLESS,
        write_content_size=False,
    )
    return zstandard.ZstdCompressor(dict_data=_dictionary(base), compression_params=parameters).compress(data)


def decompress_against(packed: bytes, base: bytes) -> bytes:
    decompressor = zstandard.ZstdDecompressor(_dictionary(base), format=zstandard.FORMAT_ZSTD1_MAGICLESS)
    return decompressor.decompressobj().decompress(packed)


def delta_of(stored: bytes | None, reference: bytes | None) -> bytes | None:
    """For a column of `bodies`. It is empty if the two are equal."""
    if stored is None:
        return None
    if stored == reference:
        return b""
    if reference and stored.startswith(zstandard.FRAME_HEADER) and reference.startswith(zstandard.FRAME_HEADER):
        return _OF_DECOMPRESSED + compress_against(decompress(stored), decompress(reference), 3)
    # A body with attachments has several frames.
    return _OF_STORED + compress_against(stored, reference or b"", 3)


def with_delta(reference: bytes | None, delta: bytes | None) -> bytes | None:
    if not delta:
        return None if delta is None else reference
    if delta.startswith(_OF_DECOMPRESSED):
        return compress(decompress_against(delta[1:], decompress(reference or b"")))
    return decompress_against(delta[1:], reference or b"")


def _dictionary(base: bytes) -> zstandard.ZstdCompressionDict | None:
    return zstandard.ZstdCompressionDict(base, zstandard.DICT_TYPE_RAWCONTENT) if base else None
