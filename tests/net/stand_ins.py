"""Stand-ins on loopback for what lies between a crawler and a site."""

import base64
import itertools
import select
import socket
import socketserver
import ssl
import threading
from urllib.parse import urlsplit


def use_variables(monkeypatch, **variables):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)


def server_context(authority, *names, **options):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(*names, **options).configure_cert(context)
    return context


class ForwardProxy(socketserver.ThreadingTCPServer):
    """An HTTP and SOCKS5 proxy that alone knows the names of its sites, and reaches nothing else.

    `exit_for` gives the loopback address that a connection leaves from, by its number and the user's name.
    """

    daemon_threads = True
    request_queue_size = 256

    def __init__(self, sites, password=None, exit_for=lambda number, user: "127.0.0.1"):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.sites, self.password, self.exit_for = sites, password, exit_for
        self.address = f"127.0.0.1:{self.server_address[1]}"
        self.hosts, self.users = [], []
        self._numbers = itertools.count()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients hang up on purpose."""

    def connect(self, host, user):
        self.hosts.append(host)
        self.users.append(user)
        if host not in self.sites:
            return None
        source = self.exit_for(next(self._numbers), user)
        return socket.create_connection(("127.0.0.1", self.sites[host].port), source_address=(source, 0))


class _Handler(socketserver.StreamRequestHandler):
    rbufsize = 0

    def handle(self):
        first = self.rfile.read(1)
        self._socks() if first == b"\x05" else self._http(first + self.rfile.readline())

    def _socks(self):
        self._counted()
        self.wfile.write(b"\x05\x02")
        self.rfile.read(1)
        user, password = self._counted().decode(), self._counted().decode()
        self.wfile.write(b"\x01\x00" if password == self.server.password else b"\x01\x01")
        self.rfile.read(4)
        host, _ = self._counted().decode(), self.rfile.read(2)
        if password == self.server.password and (site := self.server.connect(host, user)):
            self.wfile.write(b"\x05\x00\x00\x01" + bytes(6))
            self._relay(site)

    def _counted(self):
        return self.rfile.read(self.rfile.read(1)[0])

    def _http(self, line):
        method, target, _ = line.decode().split()
        headers = list(itertools.takewhile(bytes.strip, self.rfile))
        login = next((each.split()[-1] for each in headers if each.lower().startswith(b"proxy-authorization")), b"")
        user, _, password = base64.b64decode(login).decode().partition(":")
        url = urlsplit(f"//{target}" if method == "CONNECT" else target)
        if self.server.password not in (None, password):
            self.wfile.write(b"HTTP/1.1 407 Who\r\nProxy-Authenticate: Basic\r\nContent-Length: 0\r\n\r\n")
        elif (site := self.server.connect(url.hostname, user)) is None:
            self.wfile.write(b"HTTP/1.1 503 No such host\r\nContent-Length: 0\r\n\r\n")
        elif method == "CONNECT":
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            self._relay(site)
        else:
            kept = b"".join(each for each in headers if not each.lower().startswith((b"proxy-", b"connection")))
            site.sendall(f"{method} {url.path} HTTP/1.1\r\nConnection: close\r\n".encode() + kept + b"\r\n")
            self._relay(site)

    def _relay(self, site):
        other = {self.connection: site, site: self.connection}
        with site:
            while block := (source := select.select(list(other), [], [])[0][0]).recv(2**16):
                other[source].sendall(block)
