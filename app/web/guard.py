"""Stands before every route: checks the Host, the Origin and the token, and tells the browser to load nothing else."""

import secrets
from urllib.parse import quote

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

NO_TOKEN = "This needs the link that `quoth serve` printed, with its token. The token changes with each start."

_HEADERS = {
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
}
# Streamlit loads a component's script from a blob, and writes its styles inline. The hash is of its one inline script.
_POLICY = (
    "default-src 'none'; script-src 'self' blob: 'sha256-THxz9J9+wf7rhwR2YkXJoSZ13UCmYyC+3lNDv2+8ugA='; "
    "style-src 'self' 'unsafe-inline'; img-src 'self' data:; font-src 'self' data:; connect-src 'self' {sockets}; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)


class Guard:
    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self._app, self._token = app, token
        self._hosts = [name + f":{port}" * (port != 80) for name in ("127.0.0.1", "localhost")]
        self._cookie = f"quoth-{port}"  # A browser shares a host's cookies between its ports.
        policy = _POLICY.format(sockets=" ".join(f"ws://{host}" for host in self._hosts))
        self._headers = _HEADERS | {"Content-Security-Policy": policy}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(self._headers)
                if not scope["path"].startswith("/static/"):
                    headers["Cache-Control"] = "no-store"
            await send(message)

        reply = self._own_reply(HTTPConnection(scope))
        if reply and scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await (reply or self._app)(scope, receive, send_guarded)

    def _own_reply(self, request: HTTPConnection) -> Response | None:
        """A refusal, or the redirect that trades a link's token for a cookie. None lets the request through."""
        headers = request.headers
        host = headers.get("host", "").lower()
        if host not in self._hosts:
            return PlainTextResponse(f"Quoth answers only at http://{self._hosts[0]}.", 403)
        is_get = request.scope.get("method") == "GET"
        # A plain GET carries no Origin, and another port of this host counts as the same site for cookies.
        followed_link = is_get and headers.get("sec-fetch-dest") == "document"
        elsewhere = headers.get("sec-fetch-site") in ("same-site", "cross-site") and not followed_link
        if elsewhere or headers.get("origin", f"http://{host}") != f"http://{host}":
            return PlainTextResponse("Quoth refuses requests from other pages.", 403)
        if is_get and self._is_token(request.query_params.get("token", "")):
            response = RedirectResponse("/" + quote(request.scope["path"].lstrip("/")), 303)
            # Not Strict: the first visit comes from a file, and the browser would keep the cookie back.
            response.set_cookie(self._cookie, self._token, httponly=True, samesite="lax")
            return response
        scheme, _, bearer = headers.get("authorization", "").partition(" ")
        if self._is_token(request.cookies.get(self._cookie, "")) or (
            scheme.lower() == "bearer" and self._is_token(bearer.strip())
        ):
            return None
        return PlainTextResponse(NO_TOKEN, 401, {"WWW-Authenticate": "Bearer"})

    def _is_token(self, offered: str) -> bool:
        return secrets.compare_digest(offered.encode(errors="replace"), self._token.encode())
