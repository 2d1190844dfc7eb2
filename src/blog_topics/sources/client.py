"""Downloads for an import. They have limits, and a public site never leads to a private address."""

import socket
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from contextvars import copy_context
from ipaddress import ip_address, ip_network
from threading import Thread
from typing import NamedTuple
from urllib.request import getproxies, proxy_bypass

import httpx2
from httpx2 import URL, HTTPError, HTTPTransport, InvalidURL

from blog_topics.errors import Problem
from blog_topics.reporter import Reporter
from blog_topics.text import limits

TOTAL_SECONDS = 600
TOTAL_BYTES = limits.EXPORT_BYTES
MOST_PAGES = 500
MOST_REDIRECTS = 8
AGENT = "blog-topic-agent"

_SILENCE = httpx2.Timeout(30, connect=10)
_LOCAL_ENDINGS = (".localhost", ".local", ".lan", ".home.arpa", ".internal", ".test")
# Clash, mihomo and sing-box answer every name from these ranges, and then carry the connection themselves.
_FAKE_RANGES = list(map(ip_network, ("198.18.0.0/15", "fdfe:dcba:9876::/48", "fc00::/18", "2001:2::/48")))


class Stop(Problem):
    """A limit was reached, or the site asked us to stop, so no further request may be made."""


class Download(NamedTuple):
    url: URL  # after any redirects
    status: int
    data: bytes = b""
    location: str = ""
    is_challenge: bool = False  # Cloudflare's check for a human

    @property
    def text(self) -> str:
        """Good enough to find links in. An article's encoding is worked out properly."""
        return self.data.decode("utf-8-sig", "replace")

    def refusal(self) -> Problem:
        return Problem("site_refused", site=self.url.host, status=self.status)


class Client:
    """The requests of one import, which share its time and its size."""

    def __init__(self, start: URL, reporter: Reporter) -> None:
        self.start, self.reporter = start, reporter
        self._deadline = time.monotonic() + TOTAL_SECONDS
        self._bytes_left = TOTAL_BYTES
        self._sessions: dict[tuple[str, str], httpx2.Client] = {}

    def close(self) -> None:
        for session in self._sessions.values():
            session.close()

    def get(self, url: URL, may_follow: Callable[[URL], bool] = lambda _: True) -> Download:
        for _ in range(MOST_REDIRECTS + 1):
            got = self._wait_for(url)
            if not got.location or not may_follow(url := follow(got.location, got.url)):
                return got
        raise Problem("too_many_redirects", site=self.start.host)

    def _wait_for(self, url: URL) -> Download:
        """A request has its own thread, as a lookup or a dripping answer heeds no deadline and no Cancel."""
        result: Future[Download] = Future()

        def request() -> None:
            try:
                result.set_result(self._request(url))
            except Exception as error:
                result.set_exception(error)

        self._check_limits()
        Thread(target=copy_context().run, args=(request,), daemon=True).start()
        while not wait([result], timeout=0.1).done:
            self._check_limits()
        return result.result()

    def _check_limits(self) -> None:
        self.reporter.checkpoint()
        if time.monotonic() > self._deadline:
            raise Stop("site_too_slow", site=self.start.host, minutes=TOTAL_SECONDS // 60)
        if self._bytes_left < 0:
            raise Stop("site_too_large", site=self.start.host, limit=TOTAL_BYTES // limits.MEGABYTE)

    def _request(self, url: URL) -> Download:
        start, proxy = self.start, _proxy_for(url)
        # The typed password goes to that site alone, and never over a weaker connection.
        is_typed_site = url.netloc == start.netloc and url.scheme in (start.scheme, "https")
        login = (start.username, start.password) if start.userinfo and is_typed_site else None
        headers = {"Host": url.netloc.decode("ascii"), "User-Agent": f"Mozilla/5.0 (compatible; {AGENT})"}
        for_certificate = {"sni_hostname": url.raw_host.decode("ascii")}
        for host in self._hosts_for(url, through_proxy=bool(proxy)):
            with suppress(HTTPError, InvalidURL, OSError, ValueError):
                # A session for each name, as a connection's certificate vouches for one name only.
                if (origin := (url.scheme, url.host)) not in self._sessions:
                    self._sessions[origin] = httpx2.Client(
                        transport=HTTPTransport(proxy=proxy), timeout=_SILENCE
                    )
                with self._sessions[origin].stream(
                    "GET", url.copy_with(host=host), headers=headers, auth=login, extensions=for_certificate
                ) as response:
                    return self._read(url, response)
        raise Problem("site_unreachable", site=url.host)

    def _hosts_for(self, url: URL, through_proxy: bool) -> list[str]:
        """What to connect to: the very addresses that were checked, as a second lookup may differ."""
        name = url.raw_host.decode("ascii")
        if through_proxy and url.scheme == "https" and site_of(url) == site_of(self.start):
            return [name]  # its certificate vouches for it, while a blocked name's lookup here may be false
        try:
            found = [str(answer[4][0]) for answer in socket.getaddrinfo(name, None, type=socket.SOCK_STREAM)]
        except (OSError, UnicodeError):
            return []
        allowed = [address for address in found if _may_connect(url.host, address)]
        if not allowed or (through_proxy and allowed != found):
            raise Problem("private_address", site=self.start.host)
        return [name] if through_proxy else allowed

    def _read(self, url: URL, response: httpx2.Response) -> Download:
        if response.status_code != 200:
            location = response.headers["location"] if response.has_redirect_location else ""
            return Download(url, response.status_code, b"", location, "cf-mitigated" in response.headers)
        pieces = []
        for piece in response.iter_bytes():  # already unpacked, a megabyte at most at a time
            self._bytes_left -= len(piece)
            self._check_limits()
            pieces.append(piece)
        return Download(url, 200, b"".join(pieces))


def web_url(link: str, base: URL | None = None) -> URL | None:
    """None unless it is a well-formed HTTP(S) address."""
    with suppress(InvalidURL, ValueError):
        url = base.join(link.strip()) if base else URL(link.strip())
        if url.scheme in ("http", "https") and url.host and 0 <= (url.port or 0) < 2**16:
            return url
    return None


def follow(link: str, page: URL) -> URL:
    """Where a page's link or redirect leads, if it may be followed."""
    if not (url := web_url(link, page)):
        raise Problem("bad_link", site=page.host)
    if is_local(url.host) and not is_local(page.host):
        raise Problem("private_address", site=page.host)
    return url


def site_of(url: URL) -> tuple[str, int | None]:
    """The same for the usual spellings of one site."""
    return "127.0.0.1" if url.host == "localhost" else url.host.removeprefix("www."), url.port


def is_local(host: str) -> bool:
    """Whether the name itself says that it is this computer or its network. A lookup has no say in that."""
    try:
        return not ip_address(host).is_global
    except ValueError:
        return "." not in host or host.rstrip(".").endswith(_LOCAL_ENDINGS)


def _may_connect(host: str, looked_up: str) -> bool:
    address = ip_address(looked_up)
    address = getattr(address, "ipv4_mapped", None) or address
    if address.is_link_local or address.is_multicast:  # no blog is there, but a cloud server's secrets are
        return False
    return is_local(host) or address.is_global or any(address in block for block in _FAKE_RANGES)


def _proxy_for(url: URL) -> str | None:
    """The system's or the environment's. Proxy software writes `socks://` for `socks5://`."""
    proxy = getproxies().get(url.scheme) or getproxies().get("all")
    if not proxy or is_local(url.host) or proxy_bypass(url.host):
        return None
    return proxy.replace("socks://", "socks5://") if "://" in proxy else f"http://{proxy}"
