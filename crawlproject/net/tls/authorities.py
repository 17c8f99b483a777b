"""Which certificate authorities are trusted: those that the environment names, or else certifi's and the system's."""

from __future__ import annotations

import base64
import os
import re
import ssl
import sys
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import certifi

from crawlproject.records.errors import PageError

# As in OpenSSL, curl and requests, a file takes the place of the default authorities, and SSL_CERT_DIR adds to them.
_FILE_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")
_FOLDERS_VARIABLE = "SSL_CERT_DIR"
# Debian, Red Hat, SUSE, and Alpine or a BSD. The first that exists is the system's.
SYSTEM_BUNDLES = (
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
)
_DEBIANS_PUBLIC_ROOTS = Path("/usr/share/ca-certificates/mozilla")
_MOST_FILE_BYTES = 2**24
_PEM_BLOCK = re.compile(rb"-----BEGIN ((?:TRUSTED )?CERTIFICATE)-----([A-Za-z0-9+/=\s]+)-----END \1-----")
_DER_START = b"\x30\x82"


def has_named_authorities() -> bool:
    return any(map(os.environ.get, (*_FILE_VARIABLES, _FOLDERS_VARIABLE)))


def authorities() -> tuple[bytes, ...]:
    """Each in PEM form. Raises PageError if a variable names a file that is of no use."""
    files = tuple((name, path) for name in _FILE_VARIABLES if (path := os.environ.get(name)))
    return _authorities(files, os.environ.get(_FOLDERS_VARIABLE, ""))


def private_authorities() -> list[bytes]:
    """Those that are not from Mozilla's list, in certifi's copy or the system's older one."""
    public = set(_readable_certificates([Path(certifi.where()), _DEBIANS_PUBLIC_ROOTS]))
    return [authority for authority in authorities() if authority not in public]


def tls_context() -> ssl.SSLContext:
    """Raises PageError."""
    return _context_trusting(authorities())


def certificates_in(data: bytes) -> list[bytes]:
    """Of a file in PEM or DER form. Equal certificates come out as equal bytes."""
    if data.startswith(_DER_START):
        return [_pem(b"CERTIFICATE", base64.b64encode(data))]
    # Without its zero bytes, UTF-16 reads as ASCII.
    return [_pem(label, b"".join(text.split())) for label, text in _PEM_BLOCK.findall(data.replace(b"\0", b""))]


def _pem(label: bytes, text: bytes) -> bytes:
    lines = b"\n".join(text[start : start + 64] for start in range(0, len(text), 64))
    return b"-----BEGIN %s-----\n%s\n-----END %s-----\n" % (label, lines, label)


@lru_cache(maxsize=4)
def _authorities(files: tuple[tuple[str, str], ...], folders: str) -> tuple[bytes, ...]:
    found = []
    for path, variable in {path: variable for variable, path in reversed(files)}.items():
        found += _named_certificates(variable, Path(path))
    found = found or [*_certificates_at(Path(certifi.where())), *_system_authorities()]
    found += _readable_certificates(map(Path, filter(None, folders.split(os.pathsep))))
    return tuple(dict.fromkeys(found))


def _system_authorities() -> list[bytes]:
    if sys.platform == "darwin":
        import wassima

        return certificates_in(wassima.generate_ca_bundle().encode())
    return _readable_certificates([path for path in map(Path, SYSTEM_BUNDLES) if os.access(path, os.R_OK)][:1])


def _named_certificates(variable: str, path: Path) -> list[bytes]:
    try:
        if found := _certificates_at(path):
            return found
        cause = "it holds no certificate in PEM or DER form"
    except OSError as error:
        cause = str(error.strerror)
    raise PageError("tls", f"{variable} names {path}, which cannot be used: {cause}")


def _certificates_at(path: Path) -> list[bytes]:
    if path.is_dir():
        # Most of a system's folder is links to the same files. A file in DER form may as well be a key.
        files = {entry.stat().st_ino: entry for entry in sorted(path.iterdir()) if entry.is_file()}
        return _readable_certificates(file for file in files.values() if file.suffix not in (".der", ".p12", ".pfx"))
    with path.open("rb") as file:
        return certificates_in(file.read(_MOST_FILE_BYTES))


def _readable_certificates(paths: Iterable[Path]) -> list[bytes]:
    found = []
    for path in paths:
        with suppress(OSError):
            found += _certificates_at(path)
    return found


@lru_cache(maxsize=4)
def _context_trusting(trusted: tuple[bytes, ...]) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    # As in libcurl, an intermediate authority in the file is trusted by itself.
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    # From a file, as `cadata` takes no TRUSTED CERTIFICATE.
    with tempfile.NamedTemporaryFile(buffering=0) as bundle:
        bundle.write(b"".join(trusted))
        try:
            context.load_verify_locations(bundle.name)
        except ssl.SSLError:
            raise damaged_authorities() from None
    return context


def damaged_authorities() -> PageError:
    variables = " or ".join(filter(os.environ.get, (*_FILE_VARIABLES, _FOLDERS_VARIABLE))) or "the system's trust store"
    return PageError("tls", f"a certificate in {variables} is damaged")
