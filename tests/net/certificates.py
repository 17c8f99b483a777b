"""Certificates that trustme cannot make: those that say where their issuer's is."""

import ssl
import tempfile
from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat


class Certificate:
    """An authority's, unless `name` has a dot. With no issuer it signs itself."""

    def __init__(self, name, issuer=None, issuer_at=None, days=30, issuer_name=None, only_for=None):
        self.key, self.name = ec.generate_private_key(ec.SECP256R1()), _name(name)
        issuer, now = issuer or self, datetime.now(UTC)
        builder = x509.CertificateBuilder(
            _name(issuer_name) if issuer_name else issuer.name,
            self.name,
            self.key.public_key(),
            x509.random_serial_number(),
            now - timedelta(days=9),
            now + timedelta(days=days),
        ).add_extension(x509.BasicConstraints(ca="." not in name, path_length=None), critical=True)
        if "." in name:
            builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName(name)]), critical=False)
        if only_for:
            builder = builder.add_extension(x509.NameConstraints([x509.DNSName(only_for)], None), critical=True)
        if issuer_at:
            place = x509.AccessDescription(x509.OID_CA_ISSUERS, x509.UniformResourceIdentifier(issuer_at))
            builder = builder.add_extension(x509.AuthorityInformationAccess([place]), critical=False)
        self.signed = builder.sign(issuer.key, SHA256())
        self.pem, self.der = self.signed.public_bytes(Encoding.PEM), self.signed.public_bytes(Encoding.DER)

    def server_context(self, *chain):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        with tempfile.NamedTemporaryFile(buffering=0) as file:
            file.write(self.key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
            file.write(b"".join(each.pem for each in (self, *chain)))
            context.load_cert_chain(file.name)
        return context


def _name(text):
    return x509.Name([x509.NameAttribute(x509.OID_COMMON_NAME, text)])
