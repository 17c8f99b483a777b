"""What every way of fetching shares within a job."""

from __future__ import annotations

from typing import TYPE_CHECKING

from crawlproject.net.addresses import AddressPolicy
from crawlproject.net.body import BodyLimits
from crawlproject.net.identities import Identities, Identity
from crawlproject.net.proxy.environment import EnvironmentProxies
from crawlproject.net.proxy.proxies import Proxy
from crawlproject.net.targets import Targets
from crawlproject.net.tls.trust import Trust

if TYPE_CHECKING:
    from crawlproject.net.proxy.gateway import Gateway
    from crawlproject.net.proxy.gateway_port import GatewayPort
    from crawlproject.spec.job_spec import JobSpec


class Network:
    def __init__(
        self,
        spec: JobSpec,
        policy: AddressPolicy,
        limits: BodyLimits,
        timeout: float,
        verifies_certificates: bool,
        trust: Trust | None = None,
    ) -> None:
        self.policy = policy
        self.targets = Targets(self.policy)
        self.identities = Identities(spec)
        self.limits = limits
        self.timeout = timeout
        self.verifies_certificates = verifies_certificates
        self.trust = trust or Trust()
        self._owns_trust = trust is None
        self.environment_proxies = EnvironmentProxies()
        self._gateways: dict[tuple[Proxy | None, Identity], Gateway] = {}
        # One for all gateways, as a job with a long list of proxies would otherwise run out of file descriptors.
        self._port: GatewayPort | None = None

    def afresh(self, spec: JobSpec) -> Network:
        """Another on the same terms, which has only the cookies that the user gave."""
        return Network(spec, self.policy, self.limits, self.timeout, self.verifies_certificates, self.trust)

    def gateway(self, proxy: Proxy | None, identity: Identity) -> Gateway:
        from crawlproject.net.proxy.gateway import Gateway
        from crawlproject.net.proxy.gateway_port import GatewayPort

        self._port = self._port or GatewayPort()
        if (proxy, identity) not in self._gateways:
            origins = identity.origins | identity.login_origins
            self._gateways[proxy, identity] = Gateway(
                self._port, self.targets, proxy, origins, self.environment_proxies
            )
        return self._gateways[proxy, identity]

    def close(self) -> None:
        if self._owns_trust:
            self.trust.close()
        if self._port is not None:
            self._port.close()
