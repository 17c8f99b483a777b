import asyncio
import os
import resource
from contextlib import ExitStack, suppress

import pytest

from crawlproject.net import open_files
from crawlproject.net.addresses import AddressPolicy
from crawlproject.net.body import BodyLimits
from crawlproject.net.curl.client import Client
from crawlproject.net.curl.transfer import Outgoing
from crawlproject.net.network import Network
from crawlproject.records.errors import PageError
from crawlproject.spec.job_spec import JobSpec


@pytest.fixture
def hard_limit():
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    yield limits[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, limits)


def test_the_soft_limit_is_raised(hard_limit):
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, hard_limit))
    assert open_files.raise_limit() == resource.getrlimit(resource.RLIMIT_NOFILE)[0] > 256


@pytest.mark.parametrize("host", ["127.0.0.1", "site.invalid"])
def test_a_shortage_is_not_blamed_on_the_site(serve, hard_limit, host):
    url = serve().url().replace("127.0.0.1", host)

    async def fetch():
        client = Client(Network(JobSpec.parse({"url": url}), AddressPolicy([url]), BodyLimits(0, bool), 60, True))
        resource.setrlimit(resource.RLIMIT_NOFILE, (256, hard_limit))
        with ExitStack() as held, pytest.raises(PageError, match=r"too_many_open_files: .* 256 .*ulimit -n"):
            with suppress(OSError):
                while True:
                    held.callback(os.close, os.open(os.devnull, os.O_RDONLY))
            await client.send(Outgoing(url, []))
        await client.close()

    asyncio.run(fetch())
