"""How bodies, content and outlines are compressed."""

from __future__ import annotations

import sys
import threading
from typing import Any

import orjson

if sys.version_info >= (3, 14):
    from compression import zstd as zstd
else:
    from backports import zstd as zstd


class _PerThread(threading.local):
    """A compressor is costly to build, and not safe to share."""

    def __init__(self) -> None:
        self.compressor = zstd.ZstdCompressor(level=1)


_own = _PerThread()


def compress(data: bytes) -> bytes:
    return _own.compressor.compress(data, zstd.ZstdCompressor.FLUSH_FRAME)


def decompress(data: bytes) -> bytes:
    return zstd.decompress(data)


def pack(value: object) -> bytes:
    """As compressed JSON."""
    return compress(orjson.dumps(value))


def unpack(packed: bytes) -> Any:
    return orjson.loads(decompress(packed))
