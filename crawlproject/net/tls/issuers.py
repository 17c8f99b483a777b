"""Find the intermediate certificates that a site leaves out, at the addresses in its own (AIA, RFC 5280)."""

from __future__ import annotations

import base64
import hashlib
import warnings
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress

from cryptography import x509
from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat, pkcs7

from crawlproject.net.tls.authorities import authorities
from crawlproject.records.errors import PageError
from crawlproject.urls import page_url

_MOST_LINKS = 4
_MOST_ADDRESSES = 2
_MOST_IN_A_FILE = 20
_MALFORMED = (
    ValueError,
    TypeError,
    UnsupportedAlgorithm,
    x509.InvalidVersion,
    x509.DuplicateExtension,
    x509.UnsupportedGeneralNameType,
)
Download = Callable[[str], Awaitable[bytes]]


async def missing_links(served: list[bytes], known: Iterable[bytes], download: Download) -> list[bytes]:
    """The certificates that lead from the served ones to a trusted authority, or none. All are in PEM form.

    Each is signed by the next, and the last by that authority, so a site gains nothing by naming one of its own.
    Raises PageError if one cannot be fetched.
    """
    chain, trusted, at_hand = _loaded(served[:1]), _loaded(authorities()), _loaded([*served[1:], *known])
    while 0 < len(chain) <= _MOST_LINKS + 1:
        if _issuer_among(trusted, chain[-1]):
            return [link.public_bytes(Encoding.PEM) for link in chain[1:]]
        issuer = _issuer_among(at_hand, chain[-1]) or await _fetched_issuer(chain[-1], download)
        # OpenSSL would take one that names itself as its issuer for a root.
        if issuer is None or issuer.subject == issuer.issuer or not _is_authority(issuer):
            break
        chain.append(issuer)
    return []


def key_pin(pem: bytes) -> str:
    """The hash by which libcurl and Chromium know a certificate's public key."""
    key = x509.load_pem_x509_certificate(pem).public_key().public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
    return base64.b64encode(hashlib.sha256(key).digest()).decode()


async def _fetched_issuer(certificate: x509.Certificate, download: Download) -> x509.Certificate | None:
    failure = None
    for url in _issuer_addresses(certificate)[:_MOST_ADDRESSES]:
        try:
            if issuer := _issuer_among(_in_file(await download(url)), certificate):
                return issuer
            failure = f"{url[:200]} does not hold it"
        except PageError as error:
            failure = f"{url[:200]} did not give it: {error.detail}"
    if failure is None:
        return None
    raise PageError("tls", f"the site leaves out the certificate of its issuer, and {failure}")


def _issuer_addresses(certificate: x509.Certificate) -> list[str]:
    try:
        entries = certificate.extensions.get_extension_for_class(x509.AuthorityInformationAccess).value
    except (x509.ExtensionNotFound, *_MALFORMED):
        return []
    named = [entry.access_location for entry in entries if entry.access_method == x509.OID_CA_ISSUERS]
    texts = [name.value for name in named if isinstance(name, x509.UniformResourceIdentifier)]
    return [url for text in texts if (url := page_url(text, text))]


def _is_authority(certificate: x509.Certificate) -> bool:
    with suppress(x509.ExtensionNotFound, *_MALFORMED):
        return certificate.extensions.get_extension_for_class(x509.BasicConstraints).value.ca
    return False


def _issuer_among(candidates: list[x509.Certificate], certificate: x509.Certificate) -> x509.Certificate | None:
    for candidate in candidates:
        with suppress(InvalidSignature, *_MALFORMED):
            certificate.verify_directly_issued_by(candidate)
            return candidate
    return None


def _in_file(data: bytes) -> list[x509.Certificate]:
    """One in DER form or a PKCS #7 bundle, as the RFC has it, or PEM, as some authorities do."""
    loaders: list[Callable[[bytes], list[x509.Certificate]]] = [
        lambda der: [x509.load_der_x509_certificate(der)],
        pkcs7.load_der_pkcs7_certificates,
        x509.load_pem_x509_certificates,
    ]
    for load in loaders:
        with suppress(*_MALFORMED), warnings.catch_warnings(action="ignore"):
            return load(data)[:_MOST_IN_A_FILE]
    return []


def _loaded(pems: Iterable[bytes]) -> list[x509.Certificate]:
    loaded = []
    for pem in pems:
        # Some old roots have a serial number that the library warns of.
        with suppress(*_MALFORMED), warnings.catch_warnings(action="ignore"):
            loaded.append(x509.load_pem_x509_certificate(pem))
    return loaded
