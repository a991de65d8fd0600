"""One tab's requests and its state. Nothing runs between requests, so nothing outlives a tab."""

import base64
import json
import logging
from collections.abc import Callable
from typing import Any

import numpy as np

from strate.data.tables.table import Table
from strate.engine.threads import at_most
from strate.errors import StrateError
from strate.explorer import hidden, limits, perceptron, stacking, wire
from strate.explorer.limits import Refusal
from strate.explorer.playground import downloads, insight, upload
from strate.explorer.playground.live import LiveRun
from strate.explorer.playground.problem import FEATURES
from strate.explorer.playground.recipe import CHOICES, DEFAULTS, Recipe
from strate.explorer.playground.scene import Scene
from strate.explorer.wire import Reply

#: The first message of a connection.
WELCOME = {
    "defaults": DEFAULTS,
    "choices": CHOICES,
    "features": {name: written.format("x₁", "x₂") for name, (written, _) in FEATURES.items()},
    "limits": {
        "layers": limits.MAX_LAYERS,
        "units": limits.MAX_UNITS,
        "bytes": limits.MAX_UPLOAD_BYTES,
        "points": limits.MAX_POINTS,
    },
}


class Session:
    def __init__(self) -> None:
        self._table: Table | None = None
        self._scene: Scene | None = None
        self._requests: dict[str, Callable[..., Reply]] = {
            "hidden": hidden.refit,
            "perceptron": perceptron.corrections,
            "stacking": stacking.compare,
            "upload": self.upload,
            "start": self.start,
            "advance": self.advance,
            "edit": self.edit,
            "inspect": self.inspect,
            "download": self.download,
        }

    def answer(self, message: str | bytes) -> str:
        """From `[request, arguments]` to `{"result": ...}` or `{"refusal": ...}`, in JSON."""
        try:
            request, arguments = json.loads(message)
            handler = self._requests[wire.choice("request", request, self._requests)]
            # A network that overflows is one of the things to look at.
            with np.errstate(all="ignore"), at_most(1):
                return json.dumps({"result": wire.plain(handler(**arguments))})
        except Refusal as refusal:
            return refused(refusal)
        except StrateError as error:
            return refused(Refusal("library", reason=str(error)))
        except Exception:
            logging.getLogger(__name__).exception("A request from the page failed.")
            return refused(Refusal("failed"))

    @property
    def scene(self) -> Scene:
        if self._scene is None:
            raise Refusal("no_run")
        return self._scene

    def upload(self, content: str) -> Reply:
        table = upload.read_upload(base64.b64decode(content))
        description = upload.describe(table)
        self._table = table
        return description

    def start(self, settings: dict[str, Any]) -> Reply:
        self._scene = Scene(LiveRun(Recipe(settings), self._table))
        return {"scene": self.scene.setting(), "frame": self.scene.frame()}

    def advance(self, epochs: Any) -> Reply:
        self.scene.live.advance(wire.whole("speed", epochs, 1, limits.MAX_EPOCHS))
        return self.scene.frame()

    def edit(self, layer: Any, unit: Any, source: Any, value: Any) -> Reply:
        self.scene.live.edit(layer, unit, source, value)
        return self.scene.frame()

    def inspect(self, example: Any) -> Reply:
        return insight.inspect(self.scene.live, example)

    def download(self, kind: Any, upload_name: Any = "data.csv") -> Reply:
        name = downloads.FILES[wire.choice("kind", kind, downloads.FILES)]
        return {"name": name, "content": downloads.content(self.scene.live, kind, str(upload_name))}


def refused(refusal: Refusal) -> str:
    return json.dumps({"refusal": {"key": refusal.key, "values": refusal.values}})
