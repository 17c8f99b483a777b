"""Whom the clients trust, chains that a site leaves incomplete, and what a failed handshake says."""

import asyncio
import itertools
from contextlib import closing

import certifi
import pytest
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7

from crawlproject.net.addresses import AddressPolicy
from crawlproject.net.body import BodyLimits
from crawlproject.net.curl.chains import send_completing_chain
from crawlproject.net.curl.client import Client
from crawlproject.net.curl.impersonation import ImpersonatingClient
from crawlproject.net.curl.transfer import Outgoing
from crawlproject.net.network import Network
from crawlproject.net.tls import authorities
from crawlproject.records.errors import PageError
from crawlproject.spec.job_spec import JobSpec
from tests.net.certificates import Certificate
from tests.net.stand_ins import ForwardProxy
from tests.support.sites import Answer, redirect

ROOT = Certificate("Root")
MIDDLE = Certificate("Middle", ROOT)
NAME = "site.localhost"
both_clients = pytest.mark.parametrize("kind", [Client, ImpersonatingClient])


@pytest.fixture(autouse=True)
def trusted_root(monkeypatch, tmp_path):
    (tmp_path / "root.pem").write_bytes(ROOT.pem)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "root.pem"))
    authorities._authorities.cache_clear()
    yield
    authorities._authorities.cache_clear()


@pytest.fixture
def secure(serve):
    return lambda *chain: f"https://{NAME}:{serve({'/': 'Hello'}, tls=Certificate.server_context(*chain)).port}/"


def fetch(*urls, kind=Client, allowed=("127.0.0.1/32",)):
    """The status or the error of each."""

    async def run():
        spec, limits = JobSpec.parse({"url": urls[0]}), BodyLimits(0, bool)
        with closing(Network(spec, AddressPolicy(urls, allowed), limits, 60, True)) as network:
            client = kind(network)
            sending = (send_completing_chain(network, client.send, Outgoing(url, [])) for url in urls)
            results = await asyncio.gather(*sending, return_exceptions=True)
            await client.close()
        return [str(each) if isinstance(each, Exception) else each.status for each in results]

    return asyncio.run(run())


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_DIR", None])
def test_each_variable_and_the_system_may_name_an_authority(secure, monkeypatch, tmp_path, variable):
    url, public = secure(Certificate(NAME, ROOT)), authorities.certificates_in(certifi.contents().encode())
    monkeypatch.delenv("SSL_CERT_FILE")
    if variable is None:
        monkeypatch.setattr(authorities, "SYSTEM_BUNDLES", ("/no/such/file", str(tmp_path / "root.pem")))
    else:
        monkeypatch.setenv(variable, f"/no/such:{tmp_path}" if "DIR" in variable else str(tmp_path / "root.pem"))
    assert fetch(url) == [200]
    assert (public[0] in authorities.authorities()) == (variable in (None, "SSL_CERT_DIR"))


@pytest.mark.parametrize(
    "saved",
    [ROOT.der, ROOT.pem.decode().encode("utf-16"), b"\xef\xbb\xbf# Ours\r\n" + ROOT.pem.replace(b"\n", b" \r\n")],
)
def test_an_authority_is_read_as_people_save_it(tmp_path, saved):
    (tmp_path / "root.pem").write_bytes(saved)
    assert authorities.authorities() == (ROOT.pem,)


@pytest.mark.parametrize("saved", [None, b"", ROOT.pem.replace(b"MII", b"AII")])
def test_a_useless_file_is_named_by_its_variable(secure, tmp_path, saved):
    (tmp_path / "root.pem").unlink() if saved is None else (tmp_path / "root.pem").write_bytes(saved)
    assert "SSL_CERT_FILE" in fetch(secure(Certificate(NAME, ROOT)))[0]
    with pytest.raises(PageError, match="SSL_CERT_FILE"):
        authorities.tls_context()


@both_clients
def test_a_failed_handshake_names_its_cause_and_the_fix(serve, secure, kind):
    stranger = Certificate("Stranger")
    expected = {
        serve().url().replace("http:", "https:"): "does not speak https on this port; try http://",
        secure(Certificate(NAME, ROOT, days=-1)): "has expired",
        secure(Certificate("other.test", ROOT)): "is for another name",
        secure(Certificate(NAME)): "is self-signed; if you trust it, set SSL_CERT_FILE",
        secure(Certificate(NAME, stranger)): "unknown authority",
        secure(Certificate(NAME, stranger), stranger): "unknown authority",
    }
    for result, words in zip(fetch(*expected, kind=kind), expected.values(), strict=True):
        assert result.startswith("tls: ") and words in result


@both_clients
def test_missing_intermediates_are_fetched_once(serve, secure, kind):
    files = serve({"/middle.p7c": Answer(pkcs7.serialize_certificates([MIDDLE.signed], Encoding.DER))})
    lower = Certificate("Lower", MIDDLE, files.url("/middle.p7c"))
    files.routes |= {"/lower": redirect("/lower.der"), "/lower.der": Answer(lower.der)}
    assert fetch(*[secure(Certificate(NAME, lower, files.url("/lower")))] * 3, kind=kind) == [200] * 3
    assert files.paths == ["/lower", "/lower.der", "/middle.p7c"]
    assert fetch(secure(Certificate(NAME, lower), lower), kind=kind) == [200]


@both_clients
def test_what_is_fetched_is_never_trusted_by_itself(serve, secure, kind):
    issuers = {
        "/root": Certificate("Own root"),
        "/forged": Certificate("Middle", issuer_name="Root"),
        "/disguised": Certificate("Own root", issuer_name="OWN ROOT"),
        "/of-a-site": Certificate("other.test", ROOT),
        "/for-other-names": Certificate("Limited", ROOT, only_for="other.test"),
        "/expired": Certificate("Old", ROOT, days=-1),
    }
    files = serve({path: Answer(issuer.der) for path, issuer in issuers.items()})
    urls = [secure(Certificate(NAME, issuer, files.url(path))) for path, issuer in issuers.items()]
    assert [str(result)[:4] for result in fetch(*urls, kind=kind)] == ["tls:"] * len(issuers)
    assert sorted(files.paths) == sorted(issuers)


def test_the_issuers_address_is_held_to_the_policy_and_a_size(serve, secure):
    files = serve({"/middle": Answer(MIDDLE.der), "/endless": Answer(itertools.repeat(bytes(2**16)))})
    [result] = fetch(secure(Certificate(NAME, MIDDLE, files.url("/middle"))), allowed=())
    assert "leaves out the certificate of its issuer" in result and "private address" in result
    assert files.hits == []
    assert "does not hold it" in fetch(secure(Certificate(NAME, MIDDLE, files.url("/endless"))))[0]


@both_clients
def test_failures_behind_the_environments_proxy_name_it_and_not_its_password(monkeypatch, kind):
    with ForwardProxy({}, "hush") as proxy:
        monkeypatch.setenv("HTTPS_PROXY", f"http://me:hush@{proxy.address}")
        unknown, plain = fetch("https://unknown.test/", "http://unknown.invalid/", kind=kind)
        monkeypatch.setenv("HTTPS_PROXY", f"http://me:hushed@{proxy.address}")
        [refused] = fetch("https://unknown.test/", kind=kind)
    [down], named = fetch("https://unknown.test/", kind=kind), f"the proxy {proxy.address} in HTTPS_PROXY"
    assert unknown == f"connection_failed: {named} could not reach it, and answered 503"
    assert plain.startswith("dns: ") and plain.endswith("set HTTP_PROXY too")
    assert refused == f"proxy_failed: {named} failed: it refused the user name and password"
    assert down.startswith(f"proxy_failed: {named} failed: ") and "hush" not in down
