"""Have Chromium trust what plain HTTP trusts. It reads neither SSL_CERT_FILE nor a Linux system's bundle."""

from __future__ import annotations

import ctypes
import logging
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from threading import Lock

from crawlproject.net.tls.authorities import private_authorities
from crawlproject.records.errors import PageError

logger = logging.getLogger(__name__)

# Where the browser finds the user's fonts, which should not move with HOME.
_XDG_FOLDERS = {"XDG_CONFIG_HOME": ".config", "XDG_CACHE_HOME": ".cache", "XDG_DATA_HOME": ".local/share"}
# All are on one command line.
_MOST_PINS = 1000
_NSS_LOCK = Lock()
# NSS's CERTDB_VALID_CA and CERTDB_TRUSTED_CA, which certutil writes as "C".
_TRUSTED_CA = 0x08 | 0x10


def pin_arguments(certificates: Iterable[bytes]) -> list[str]:
    """Accept these sites' own keys. An authority must not be pinned: Chromium would not check that it signed."""
    if not (latest := list(certificates)[-_MOST_PINS:]):
        return []
    from crawlproject.net.tls.issuers import key_pin

    return [f"--ignore-certificate-errors-spki-list={','.join(map(key_pin, latest))}"]


def trusting_variables(home: Path) -> dict[str, str]:
    """On Linux, Chromium trusts the NSS database in its HOME. This makes one in `home`, if there is a need."""
    database = home / ".pki" / "nssdb"
    with _NSS_LOCK:
        try:
            if sys.platform != "linux" or not (certificates := private_authorities()):
                return {}
            if not database.exists():
                database.mkdir(parents=True)
                _write_database(database, certificates)
        except (OSError, PageError) as error:
            logger.debug("The browser gets no further authorities: %s", error)
            return {}
    own_home = os.path.expanduser("~")  # noqa: PTH111
    return {name: os.environ.get(name, f"{own_home}/{path}") for name, path in _XDG_FOLDERS.items()} | {
        "HOME": str(home)
    }


def _write_database(folder: Path, certificates: list[bytes]) -> None:
    """With the library that Chromium itself needs. Its tool, certutil, is seldom installed."""
    nss, smime = ctypes.CDLL("libnss3.so"), ctypes.CDLL("libsmime3.so")
    for function in (nss.PK11_GetInternalKeySlot, nss.CERT_GetDefaultCertDB, smime.CERT_DecodeCertFromPackage):
        function.restype = ctypes.c_void_p
    if nss.NSS_IsInitialized() or nss.NSS_InitReadWrite(b"sql:" + os.fsencode(folder)):
        raise OSError("NSS cannot open a database")
    slot, store = ctypes.c_void_p(nss.PK11_GetInternalKeySlot()), ctypes.c_void_p(nss.CERT_GetDefaultCertDB())
    nss.PK11_InitPin(slot, None, b"")
    for number, pem in enumerate(certificates):
        if certificate := ctypes.c_void_p(smime.CERT_DecodeCertFromPackage(pem, len(pem))):
            nss.PK11_ImportCert(slot, certificate, ctypes.c_ulong(0), b"authority %d" % number, 0)
            nss.CERT_ChangeCertTrust(store, certificate, (ctypes.c_uint * 3)(_TRUSTED_CA, 0, 0))
            nss.CERT_DestroyCertificate(certificate)
    nss.PK11_FreeSlot(slot)
    nss.NSS_Shutdown()
