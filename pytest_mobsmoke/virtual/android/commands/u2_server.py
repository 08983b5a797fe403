"""`app_process` running u2.jar, and the stock `uiautomator`. Both need the UiAutomation slot."""

import asyncio
import json
from functools import partial
from typing import Any

from pytest_mobsmoke.virtual.android import hierarchy
from pytest_mobsmoke.virtual.android.apk import zip_member
from pytest_mobsmoke.virtual.android.commands.text import touching
from pytest_mobsmoke.virtual.android.programs import Program
from pytest_mobsmoke.virtual.android.shell.call import Call, CommandError, command
from pytest_mobsmoke.virtual.android.u2_methods import Automator, JavaError
from pytest_mobsmoke.virtual.wire.http import Request, Response, serve_http
from pytest_mobsmoke.virtual.wire.link import Handlers

MAIN_CLASS = "com.wetest.uia2.Main"
# NanoHTTPD closes a kept-alive connection after this long.
IDLE_SECONDS = 5.0
_JAVA_ERROR, _NO_SUCH_METHOD, _BAD_PARAMS, _NOT_JSON = -32001, -32601, -32602, -32700
_SLOT_TAKEN = (
    "java.lang.IllegalStateException: UiAutomationService "
    "android.accessibilityservice.IAccessibilityServiceClient$Stub$Proxy@5deffd5already registered!"
)


@command("app_process")
async def app_process(call: Call) -> int:
    device = call.device
    options, rest = call.options("p:", "port=", "nice-name=")
    jar = device.files.contents.get(call.env.get("CLASSPATH", ""), b"")
    if rest[1:] != [MAIN_CLASS] or not zip_member(jar, "classes.dex", 1):
        raise CommandError("Aborted", 134)
    port = int(options.get("-p", options.get("--port", 9008)))
    arguments = " ".join(["app_process", *call.args])
    with device.programs.running("app_process", arguments, call.pid) as program:
        call.print("[server] INFO: [UiAutomator2Server] Starting Server")
        await device.phone.delays.spend("automation")
        if not device.programs.claim_automation(program):
            raise CommandError(_SLOT_TAKEN)
        if port in device.ports:
            raise CommandError("java.net.BindException: bind failed: EADDRINUSE")
        clients, server = Handlers(), _Server(call, program)
        device.ports[port] = partial(
            clients.serve, partial(serve_http, answer=server.answer, idle_seconds=IDLE_SECONDS)
        )
        try:
            call.print(f"[server] INFO: http server listening on *:{port}")
            status = await program.killed()
            return status if program.signal else 0
        finally:
            del device.ports[port]
            clients.drop()


class _Server:
    def __init__(self, call: Call, program: Program) -> None:
        self._device = call.device
        self._program = program
        self._log = call.log
        self._automator = Automator(call)

    async def answer(self, request: Request) -> Response:
        files = f"postData={request.body.decode(errors='replace')}" if request.body else ""
        asked = f"URI: {request.path}, Method: {request.method}, params, {{}}, files: {{{files}}}"
        self._log("D", "UIAutomatorStub", asked)
        if request.path == "/jsonrpc/0" and request.body:
            return Response.of_json({"jsonrpc": "2.0", **await self._call(request)})
        await self._device.traffic.receive(request.link, "http", f"{request.method} {request.path}")
        if request.path == "/stop":
            asyncio.get_running_loop().call_soon(self._program.kill, 0)
            return Response(b"Server stopped!!!")
        return Response(b"pong") if request.path == "/ping" else Response(b"Not Found!!!", 404)

    async def _call(self, request: Request) -> dict[str, Any]:
        try:
            # With no charset named, the server reads the body as ASCII.
            is_utf8 = "utf-8" in request.headers.get("content-type", "").lower()
            message = json.loads(request.body.decode("utf-8" if is_utf8 else "ascii", "replace"))
            name, params = str(message["method"]), list(message.get("params") or [])
        except (ValueError, LookupError, TypeError):
            return {"id": None, "error": {"code": _NOT_JSON, "message": "JSON parse error"}}
        await self._device.traffic.receive(request.link, "rpc", f"{name} {json.dumps(params)}")
        return {"id": message.get("id"), **await self._outcome(name, params)}

    async def _outcome(self, name: str, params: list[Any]) -> dict[str, Any]:
        method = self._automator.method(name)
        if method is None:
            return {"error": {"code": _NO_SUCH_METHOD, "message": "method not found"}}
        try:
            if self._device.programs.automation is not self._program:
                raise JavaError("java.lang.IllegalStateException", "UiAutomation not connected!")
            return {"result": await method(*params)}
        except JavaError as error:
            java_class, detail = error.args
            data = f"{java_class}: {detail}"
            return {"error": {"code": _JAVA_ERROR, "message": java_class, "data": data}}
        except (TypeError, LookupError):
            return {"error": {"code": _BAD_PARAMS, "message": "method parameters invalid"}}


@command("uiautomator dump")
async def stock_dump(call: Call) -> None:
    device = call.device
    _, rest = call.options("", "compressed")
    path = rest[0] if rest else "/sdcard/window_dump.xml"
    with device.programs.running("uiautomator", "uiautomator dump", call.pid) as program:
        if not device.programs.claim_automation(program):
            raise CommandError("Killed", 137)
        await device.phone.delays.spend("automation", 8)
        windows = await hierarchy.reported_windows(device.phone)
    active = [window for window in windows if window.kind not in ("status", "keyboard")]
    xml = hierarchy.to_xml(device.phone, active).encode()
    if path == "/dev/tty":
        call.streams.out(xml)
    else:
        with touching(call, path):
            device.files.write(path, xml)
    call.print(f"UI hierchary dumped to: {path}")
