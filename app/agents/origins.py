"""Keeps the pages of other sites from calling the LangGraph server, whose configuration names `app`.

CORS alone would hide the reply from such a page, but a simple request would still be run and paid for.
"""

import os
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

STUDIO = "https://smith.langchain.com,https://eu.smith.langchain.com"
_REFUSAL = {"detail": "This server takes no requests from that site. Its owner can name it in CORS_ALLOW_ORIGINS."}


def _known_origins_only(app: ASGIApp) -> ASGIApp:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        is_allowed = scope["type"] == "lifespan" or _is_allowed(scope)
        await (app if is_allowed else JSONResponse(_REFUSAL, 403))(scope, receive, send)

    return guarded


def _is_allowed(scope: Scope) -> bool:
    allowed = [origin.strip().rstrip("/") for origin in (os.environ.get("CORS_ALLOW_ORIGINS") or STUDIO).split(",")]
    headers = Headers(scope=scope)
    host, origin = headers.get("host", ""), headers.get("origin")
    if "*" in allowed or origin in allowed:
        return True
    # A site can point its own name at this computer, and then passes for the server's own origin.
    is_own_host = _is_address(host) or host in (origin.partition("://")[2] for origin in allowed)
    if origin:
        return is_own_host and origin == f"http://{host}"
    return is_own_host or (scope.get("server") or [""])[0] not in ("127.0.0.1", "::1")


def _is_address(host: str) -> bool:
    try:
        name = urlsplit(f"//{host}").hostname or ""
        return name == "localhost" or bool(ip_address(name))
    except ValueError:
        return False


app = Starlette(middleware=[Middleware(_known_origins_only)])
