"""The cause of a failed handshake and its fix, from what OpenSSL, BoringSSL or Chromium said."""

from __future__ import annotations

import re

from crawlproject.records.errors import PageError

_TRY_HTTP = "try http:// in place of https://"
_TRUST_IT = "if you trust it, set SSL_CERT_FILE to a file with"
# The first that fits. A handshake that is merely refused is often a block, which another fetch tier may pass.
_CAUSES = (
    (
        "wrong version number|packet length too long|record layer failure|err ssl protocol error",
        "tls",
        f"the {{peer}} does not speak https on this port; {_TRY_HTTP}",
    ),
    (
        "has expired|not yet valid|cert date invalid",
        "tls",
        "the {peer}'s certificate has expired or is not valid yet; check this machine's clock, or ask its owner to "
        "renew it",
    ),
    (
        "subject (alternative )?name|(hostname|address) mismatch|common name",
        "tls",
        f"the {{peer}}'s certificate is for another name; check the address, as with or without www, or {_TRY_HTTP}",
    ),
    (
        "self.signed certificate(?! in)",
        "tls",
        f"the {{peer}}'s certificate is self-signed; {_TRUST_IT} that certificate",
    ),
    (
        "issuer certificate|self.signed certificate in|cert authority invalid",
        "tls",
        f"the {{peer}}'s certificate is from an unknown authority, as behind a proxy that inspects traffic; "
        f"{_TRUST_IT} that authority's certificate",
    ),
    (
        "certificate required|client auth cert",
        "tls",
        "the {peer} asks for a client certificate, which crawlproject cannot send",
    ),
    (
        "unsupported protocol|alert protocol version|key too (small|weak)|legacy renegotiation|version or cipher",
        "tls",
        f"the {{peer}} has only TLS that is too old to be safe; ask its owner to update it, or {_TRY_HTTP}",
    ),
    (
        "alert (handshake failure|internal error)|unrecognized name",
        "connection_failed",
        f"the {{peer}} refused the TLS handshake; it may have no certificate for this name, so {_TRY_HTTP}",
    ),
)


def tls_error(message: str, peer: str = "site") -> PageError | None:
    """None if the message shows no known cause. The message itself is left out, as it may quote a URL."""
    words = message.lower().replace("_", " ")
    found = (PageError(code, cause.format(peer=peer)) for pattern, code, cause in _CAUSES if re.search(pattern, words))
    return next(found, None)
