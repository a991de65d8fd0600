"""The page's files, and a WebSocket for each tab."""

import mimetypes
import socket
from contextlib import suppress
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.routing import Mount, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.websockets import WebSocket, WebSocketDisconnect

from strate.explorer import stacking
from strate.explorer.guard import Guard
from strate.explorer.limits import MAX_MESSAGE_BYTES, MAX_TABS, Refusal
from strate.explorer.session import WELCOME, Session, refused

PAGE = Path(__file__).parent / "page"


class Explorer:
    """It listens from the moment it is made, and answers once `serve` is called."""

    def __init__(self, port: int) -> None:
        self._listener = socket.create_server(("127.0.0.1", port))
        # Otherwise a short reply can wait 40 ms for the one before to be acknowledged.
        self._listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}/"
        self.sessions: set[Session] = set()
        # Windows's registry may call it plain text, which a browser will not run as a module.
        mimetypes.add_type("text/javascript", ".js")
        files = StaticFiles(directory=PAGE, html=True)
        app = Starlette(routes=[WebSocketRoute("/socket", self._converse), Mount("/", files)])
        config = uvicorn.Config(
            Guard(app),
            ws="websockets-sansio",
            ws_max_size=MAX_MESSAGE_BYTES,
            ws_per_message_deflate=False,
            lifespan="off",
            log_level="warning",
        )
        self._server = uvicorn.Server(config)
        stacking.compare(0, 0)  # loads or compiles the kernels before a page waits for them

    def serve(self) -> None:
        self._server.run([self._listener])

    def stop(self) -> None:
        self._server.should_exit = True

    async def _converse(self, tab: WebSocket) -> None:
        await tab.accept()
        if len(self.sessions) >= MAX_TABS:
            await tab.send_text(refused(Refusal("tabs", most=MAX_TABS)))
            await tab.close()
            return
        self.sessions.add(session := Session())
        try:
            with suppress(WebSocketDisconnect):
                await tab.send_json({"result": WELCOME})
                async for message in tab.iter_text():
                    await tab.send_text(await run_in_threadpool(session.answer, message))
        finally:
            self.sessions.remove(session)
