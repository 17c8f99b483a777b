"""Cookies, headers and logins are stored encrypted, under a key that is kept outside the database."""

from __future__ import annotations

import base64
import hashlib
import hmac
import os
import pickle
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import orjson
from cryptography.fernet import Fernet, InvalidToken

from crawlproject.records.errors import InvalidParameterError, StorageError

KEY_FILE = "secret.key"
KEY_VARIABLE = "CRAWLPROJECT_SECRET_KEY"


def seal(home: Path, secrets: dict[str, Any]) -> bytes:
    return _cipher(home).encrypt(orjson.dumps(secrets))


def unseal(home: Path, sealed: bytes) -> dict[str, Any]:
    try:
        return dict(orjson.loads(_cipher(home).decrypt(sealed)))
    except InvalidToken:
        raise InvalidParameterError(
            "cookies: the job's cookies, headers or login were stored under another key; "
            f"put back {home / KEY_FILE}, set the same {KEY_VARIABLE} on every machine, or give them again"
        ) from None


def seal_object(home: Path, value: object) -> str:
    """For what a spider yields, which may be any Python object and may hold secrets."""
    return _cipher(home).encrypt(pickle.dumps(value)).decode()


def unseal_object(home: Path, sealed: str | bytes) -> Any:
    """The token is authenticated before it is unpickled, so whoever can only write to the database can run no code."""
    try:
        return pickle.loads(_cipher(home).decrypt(sealed))
    except InvalidToken:
        fix = "set the same CRAWLPROJECT_SECRET_KEY on every machine"
        raise InvalidParameterError(f"the spider's requests and items were stored under another key; {fix}") from None


def keyed_digest(home: Path, message: bytes) -> str:
    """Without the key, it can be neither made nor checked against guesses."""
    return hmac.new(secret_key(home), message, "sha256").hexdigest()


def _cipher(home: Path) -> Fernet:
    return Fernet(base64.urlsafe_b64encode(hashlib.sha256(secret_key(home)).digest()))


def secret_key(home: Path) -> bytes:
    return os.environ.get(KEY_VARIABLE, "").encode() or _key_file(home / KEY_FILE)


def _key_file(path: Path) -> bytes:
    try:
        if not path.exists():
            # Linked into place, so that of two processes one wins and neither reads half a key.
            with tempfile.NamedTemporaryFile(dir=path.parent) as draft, suppress(FileExistsError):
                draft.write(os.urandom(32).hex().encode())
                draft.flush()
                os.fsync(draft.fileno())
                os.link(draft.name, path)
        key = path.read_bytes().strip()
    except OSError as error:
        raise StorageError(f"cannot use the key file {path}: {error.strerror}") from error
    if not key:
        raise StorageError(f"the key file {path} is empty; put the store's key back, or delete the file for a new key")
    return key
