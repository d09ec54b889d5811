"""Listening where others can reach: TLS, or the owner's word that a proxy adds it."""

import ipaddress
import os
import socket
import ssl
from contextlib import suppress
from pathlib import Path
from typing import Any

from tockwork_server.errors import Invalid


def tls_for(host: str, http: dict[str, Any], folder: Path) -> ssl.SSLContext | None:
    """The TLS that the `[http]` settings ask for. An address that would leak tokens is refused."""
    if "tls_certificate" in http:
        return _context(http, folder)
    if "tls_key" in http:
        raise Invalid("[http] has a tls_key, but no tls_certificate.", field="http.tls_certificate")
    if not (http["behind_proxy"] or _is_loopback(host)):
        raise Invalid(
            f"Listening on {host} without TLS would send tokens over the network in the clear. "
            "Under [http] in tockwork.toml, set tls_certificate and tls_key, or behind_proxy = true "
            "if only a proxy that adds TLS can reach this address.",
            field="host",
        )
    return None


def _context(http: dict[str, Any], folder: Path) -> ssl.SSLContext:
    names = http["tls_certificate"], http.get("tls_key", http["tls_certificate"])
    paths = (folder / os.path.expanduser(name) for name in names)  # noqa: PTH111  (Path raises)
    certificate, key = paths
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(certificate, key, password="")  # or it would ask at the terminal
    except OSError as error:
        is_content = isinstance(error, ssl.SSLError)
        cause = "they must be a matching pair, as PEM with no passphrase" if is_content else None
        raise Invalid(
            f"Cannot use the certificate {certificate} with the key {key}: {cause or error.strerror}.",
            field="http.tls_certificate",
        ) from error
    return context


def _is_loopback(host: str) -> bool:
    with suppress(OSError, ValueError):
        found = socket.getaddrinfo(host, None)
        return all(ipaddress.ip_address(address[0]).is_loopback for *_, address in found)
    return False
