"""Only the explorer's own page may talk to it.

Any site open in the browser can aim requests at a local port. Its `Origin` gives it away, or its
`Host` if it has pointed a name of its own at this computer.
"""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

_LOCAL = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        headers, is_page = Headers(scope=scope), scope["type"] == "http"
        host, origin = headers.get("host", ""), headers.get("origin")
        # A browser names no origin when it opens a page, and always does for a WebSocket.
        if _LOCAL.fullmatch(host) and (origin == f"http://{host}" or (is_page and origin is None)):
            await self._app(scope, receive, send_with_headers)
        elif is_page:
            refusal = PlainTextResponse("The explorer answers only its own page.", 403)
            await refusal(scope, receive, send)
        else:
            await WebSocketClose()(scope, receive, send)
