"""Five Debian manuals, and nginx to serve them."""

from __future__ import annotations

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

CONCURRENCY = 16
PORT = 8000
# Each manual's Debian package and folder.
SITES = {
    "postgresql": ("postgresql-doc-15", Path("/usr/share/doc/postgresql-doc-15/html")),
    "python": ("python3.11-doc", Path("/usr/share/doc/python3.11/html")),
    "django": ("python-django-doc", Path("/usr/share/doc/python-django-doc/html")),
    "linux": ("linux-doc-6.1", Path("/usr/share/doc/linux-doc-6.1/html")),
    "jdk": ("openjdk-17-doc", Path("/usr/share/doc/openjdk-17-doc/api")),
}
TLS_CONFIG = "ssl_certificate site.pem; ssl_certificate_key site.pem; gzip on;"
NGINX_CONFIG = """
daemon off;
master_process off;
user root;
pid nginx.pid;
events {{}}
http {{
    access_log off;
    sendfile on;
    tcp_nopush on;
    keepalive_requests 100000;
    types {{ text/html html; text/plain txt; text/css css; text/javascript js; image/svg+xml svg; image/png png; }}
    default_type application/octet-stream;
    client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp; uwsgi_temp_path temp; scgi_temp_path temp;
    server {{ listen 127.0.0.1:{port} {listen_options}; root {root}; {more} }}
}}
"""


def check_installed(sites: list[str]) -> None:
    os.environ["PATH"] += f"{os.pathsep}/usr/sbin{os.pathsep}/sbin"
    programs = {"nginx": "nginx", "unshare": "util-linux"}
    missing = [package for program, package in programs.items() if not shutil.which(program)]
    missing += [package for package, root in map(SITES.__getitem__, sites) if not (root / "index.html").exists()]
    if missing:
        sys.exit(f"The benchmark needs these Debian 12 packages: apt-get install {' '.join(missing)}")


@contextmanager
def nginx_serving(root: Path, with_tls: bool = False) -> Iterator[str]:
    """Gives the origin."""
    with tempfile.TemporaryDirectory() as folder:
        extras = {"listen_options": "ssl" * with_tls, "more": TLS_CONFIG * with_tls}
        Path(folder, "nginx.conf").write_text(NGINX_CONFIG.format(port=PORT, root=root, **extras))
        if with_tls:
            make_trusted_certificate(Path(folder))
        with subprocess.Popen(["nginx", "-p", folder, "-c", "nginx.conf", "-e", "error.log"]) as nginx:
            try:
                while not is_listening():
                    if nginx.poll() is not None:
                        sys.exit("nginx did not start.")
                    time.sleep(0.02)
                yield f"{'https' if with_tls else 'http'}://127.0.0.1:{PORT}"
            finally:
                nginx.terminate()


def make_trusted_certificate(folder: Path) -> None:
    import trustme

    authority = trustme.CA()
    authority.cert_pem.write_to_path(folder / "authority.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "site.pem")
    os.environ["SSL_CERT_FILE"] = str(folder / "authority.pem")


def is_listening() -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", PORT)) == 0
