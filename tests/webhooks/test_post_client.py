"""The HTTP client of webhooks and the language model, against servers on loopback."""

import asyncio
import gzip
import itertools
import logging
import socket
import ssl
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import trustme

from crawlproject.llm.client import LanguageModel, Question
from crawlproject.net.addresses import AddressPolicy
from crawlproject.net.post_client import NoAnswerError, PostClient
from crawlproject.records.errors import PageError
from crawlproject.records.language_models import ModelEndpoint, ModelError
from tests.net.stand_ins import ForwardProxy, server_context, use_variables


def post(url, headers=(), **options):
    async def run():
        client = PostClient("receiver")
        try:
            return await client.post(url, b"{}", dict(headers), **{"seconds": 60, "max_bytes": 1000, **options})
        finally:
            await client.close()

    return asyncio.run(run())


def failure(url, **options):
    with pytest.raises(PageError) as caught:
        post(url, **options)
    return caught.value


def model_failure(model):
    with pytest.raises(ModelError) as caught:
        model.ask(Question("rules", "material"))
    return caught.value


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "hooks.localhost"])
def test_a_refused_address_is_never_connected_to(host):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        assert (
            failure(f"http://{host}:{listener.getsockname()[1]}/", policy=AddressPolicy([])).code == "private_address"
        )
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_the_time_limit_covers_a_body_that_drips(receive):
    def drip():
        while not receiver.is_released.wait(0.01):
            yield b"x"

    receiver = receive(lambda post: (200, {"Content-Length": 10**6}, drip()))
    assert isinstance(failure(receiver.url, seconds=1, max_bytes=10**6), NoAnswerError)


def test_a_body_is_bounded_and_never_unpacked(receive):
    endless = receive(lambda post: (200, {"Content-Length": 10**15}, itertools.repeat(b"x" * 65536)))
    assert failure(endless.url).code == "too_large"
    packed = gzip.compress(b"x" * 100_000)
    receiver = receive(lambda post: (200, {"Content-Length": len(packed), "Content-Encoding": "gzip"}, [packed]))
    assert post(receiver.url).body == packed
    assert "accept-encoding" not in receiver.posts[0].headers


def test_ssl_cert_file_decides_whom_to_trust(receive, tmp_path, monkeypatch):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    receiver = receive()
    accept = receiver.get_request
    receiver.get_request = lambda: (context.wrap_socket((pair := accept())[0], server_side=True), pair[1])
    url = receiver.url.replace("http:", "https:")
    assert str(failure(url)).startswith("tls: the receiver's certificate is from an unknown authority")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    assert "SSL_CERT_FILE" in failure(url).detail
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    assert post(url).status == 200
    assert "is for another name" in failure(url.replace("127.0.0.1", "localhost")).detail
    assert "try http://" in failure(receive().url.replace("http:", "https:")).detail


def test_no_secret_is_in_an_error_or_the_log(receive, caplog):
    caplog.set_level(logging.DEBUG)
    broken = receive(lambda post: (200, {"Content-Length": "many"}, ()))
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        urls = [broken.url, f"http://127.0.0.1:{unused.getsockname()[1]}/"]
        errors = [str(failure(url.replace("//", "//me:hush@") + "?token=hush")) for url in urls]
    assert errors == [
        "bad_response: the receiver gave no HTTP answer",
        "connection_failed: could not connect to the receiver",
    ]
    assert "hush" not in caplog.text


def test_the_url_and_headers_are_sent_as_given(receive):
    receiver = receive()
    post(receiver.url.replace("//", "//me:pw@") + "/a%2Fb?x=%7E+1", {"Authorization": "Token é"})
    [sent] = receiver.posts
    assert (sent.path, sent.headers["authorization"].encode("latin-1")) == ("/hook/a%2Fb?x=%7E+1", "Token é".encode())


@pytest.mark.parametrize("scheme", ["http", "socks5"])
@pytest.mark.parametrize("is_secure", [False, True])
def test_a_post_goes_through_the_environments_proxy(serve, monkeypatch, tmp_path, scheme, is_secure):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    site = serve({"/hook": "taken"}, tls=server_context(authority, "hooks.test") if is_secure else None)
    url = f"{'https' if is_secure else 'http'}://hooks.test/hook"
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "ca.pem"))
    with ForwardProxy({"hooks.test": site}, password="hush") as proxy:
        use_variables(monkeypatch, ALL_PROXY=f"{scheme}://me:hush@{proxy.address}")
        assert post(url, policy=AddressPolicy([])).body == b"taken"
        assert "proxy-authorization" not in site.hits[0].headers
        for private in ("10.1.2.3", "wiki.corp", "intranet"):
            assert failure(f"http://{private}/", policy=AddressPolicy([])).code == "private_address"
        assert proxy.hosts == ["hooks.test"]
        use_variables(monkeypatch, ALL_PROXY=f"{scheme}://me:hushed@{proxy.address}")
        refused = str(failure(url))
        assert refused.startswith(f"proxy_failed: the proxy {proxy.address} in ALL_PROXY") and "hush" not in refused
    assert failure(url).code == "proxy_failed"


def test_only_a_remote_model_is_reached_through_the_environments_proxy(receive, monkeypatch):
    server, proxy = receive(lambda post: 404), receive(lambda post: 404)
    use_variables(monkeypatch, HTTP_PROXY=proxy.url.removesuffix("/hook"))
    for url, posts in ((server.url.replace("127.0.0.1", "localhost"), (1, 0)), ("http://model.test/v1", (1, 1))):
        assert model_failure(LanguageModel(ModelEndpoint(url, "any"))).code == "model_rejected"
        assert (len(server.posts), len(proxy.posts)) == posts


def test_closing_a_model_breaks_off_its_call(receive):
    server = receive()
    server.answer = server.hang
    model = LanguageModel(ModelEndpoint(server.url, "any"))
    with ThreadPoolExecutor() as threads:
        asking = threads.submit(model_failure, model)
        server.wait_for(1)
        model.close()
        assert asking.result(60).code == "model_stopped"


def test_the_client_is_loaded_only_for_a_request():
    modules = "crawlproject.llm.client, crawlproject.webhooks.local, crawlproject.cli.crawling, crawlproject.server.app"
    script = f"import sys, {modules}; print('aiohttp' in sys.modules or 'openai' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"
