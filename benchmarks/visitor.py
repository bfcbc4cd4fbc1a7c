"""A visitor without a browser: it speaks Streamlit's websocket protocol to our app on loopback."""

import json
import secrets
from typing import Any

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect

from gatviz.ui.server.visitor import COOKIE


class Visitor:
    """Holds what the last run showed. An error on the page raises."""

    def __init__(self, socket: ClientConnection) -> None:
        self.socket, self.page = socket, ""
        self.buttons: dict[str, str] = {}
        self.picture: Any = None
        self.picture_fragment = self.repeating_fragment = ""

    @classmethod
    async def arrive(cls, url: str, page: str = "", query: str = "") -> "Visitor":
        socket = await connect(
            f"{url.replace('http', 'ws')}/_stcore/stream",
            additional_headers={"Cookie": f"{COOKIE}={secrets.token_hex(16)}"},
            max_size=None,
            proxy=None,
        )
        visitor, message = cls(socket), BackMsg()
        message.rerun_script.page_name, message.rerun_script.query_string = page, query
        await visitor._run(message)
        return visitor

    @property
    def scene(self) -> Any:
        return json.loads(json.loads(self.picture.json))["scene"]

    async def act(self, **action: Any) -> None:
        """What a click in the picture sends."""
        message = self._message(self.picture_fragment)
        message.rerun_script.widget_states.widgets.add(
            id=f"$$STREAMLIT_INTERNAL_KEY_{self.picture.id}__events",
            json_trigger_value=json.dumps([{"event": "act", "value": action}]),
        )
        await self._run(message)

    async def press(self, label: str) -> None:
        message = self._message()
        message.rerun_script.widget_states.widgets.add(id=self.buttons[label], trigger_value=True)
        await self._run(message)

    async def refresh(self) -> None:
        """What the browser's timer sends while curves are live."""
        await self._run(self._message(self.repeating_fragment))

    def _message(self, fragment: str = "") -> BackMsg:
        message = BackMsg()
        message.rerun_script.page_script_hash = self.page
        message.rerun_script.fragment_id = fragment
        return message

    async def _run(self, message: BackMsg) -> None:
        await self.socket.send(message.SerializeToString())
        while True:
            reply = ForwardMsg.FromString(await self.socket.recv(decode=False))
            match reply.WhichOneof("type"):
                case "new_session" if not reply.metadata.run.fragment_ids:
                    self.buttons = {}
                case "navigation":
                    self.page = reply.navigation.page_script_hash
                case "auto_rerun":
                    self.repeating_fragment = reply.auto_rerun.fragment_id
                case "delta":
                    self._see(reply.delta.new_element, reply.delta.fragment_id)
                case "script_finished" if (
                    reply.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN
                ):
                    return

    def _see(self, element: Any, fragment: str) -> None:
        kind = element.WhichOneof("type")
        if kind == "exception" or (kind == "alert" and element.alert.format == element.alert.ERROR):
            raise RuntimeError(f"The page shows an error: {element}")
        if kind == "button":
            self.buttons[element.button.label] = element.button.id
        if kind == "bidi_component" and element.bidi_component.component_name == "gatviz_picture":
            self.picture, self.picture_fragment = element.bidi_component, fragment
