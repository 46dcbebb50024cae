"""Who may reach the site, and who may open the class book."""

import re
import secrets
import socket

import psutil
from filelock import FileLock
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from kemrp.classroom.book.database import Book

_TOKEN_BYTES = 24


def teachers_token(book: Book) -> str:
    """It lasts until its file is deleted, so that an open page goes on working after a restart."""
    path = book.path.with_name("token")
    with FileLock(path.with_suffix(".lock")):
        path.touch(mode=0o600)
        if len(token := path.read_text().strip()) < _TOKEN_BYTES:
            path.write_text(token := secrets.token_urlsafe(_TOKEN_BYTES))
    return token


def network_addresses() -> list[str]:
    """Those at which other computers may reach this one."""
    found = (each for addresses in psutil.net_if_addrs().values() for each in addresses)
    return [each.address for each in found if each.family == socket.AF_INET and not each.address.startswith("127.")]


def own_origin_only(app: ASGIApp, classroom: bool) -> ASGIApp:
    """Any site that the user visits can address this port, and would spend their key."""
    # Any other name means that a site has pointed its own at this machine.
    computer = re.escape(socket.gethostname().partition(".")[0])
    names = rf"\d+\.\d+\.\d+\.\d+|localhost|{computer}(\.local)?" if classroom else r"127\.0\.0\.1|localhost"
    own_host = re.compile(rf"({names})(:[0-9]+)?", re.IGNORECASE)

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        follows_link = scope["method"] == "GET" and headers.get("sec-fetch-dest") == "document"
        allowed = (
            own_host.fullmatch(host)
            and headers.get("origin", f"http://{host}") == f"http://{host}"
            and (headers.get("sec-fetch-site", "none") in ("none", "same-origin") or follows_link)
        )
        refusal = PlainTextResponse("KEMRP answers only its own pages.", 403)
        await (app if allowed else refusal)(scope, receive, send)

    return guarded
