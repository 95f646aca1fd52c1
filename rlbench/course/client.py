"""A student's side of the server."""

import io
import json
import time
import zipfile
from dataclasses import dataclass
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote, urlsplit
from urllib.request import ProxyHandler, Request, build_opener

from rlbench.contracts.errors import InputError
from rlbench.contracts.submission import Files

TIMEOUT_SECONDS = 120
LONGEST_PAUSE = 10
LOOPBACK = ("localhost", "127.0.0.1", "::1")


def checked_address(written: str, allow_http: bool) -> str:
    """An assignment's address, from that of any of its pages."""
    try:
        parts = urlsplit(written.strip())
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise InputError(f"{written!r} is not an address, which begins with https:// or http://")
    if parts.scheme == "http" and parts.hostname not in LOOPBACK and not allow_http:
        raise InputError(
            "over http:// others on the network could read your token. Use the https:// address, "
            "or --allow-http if your instructor says so"
        )
    folder, _, last = parts.path.rpartition("/")
    path = folder if last == "account" or last.endswith(".html") else parts.path
    return f"{parts.scheme}://{parts.netloc}{quote(path.rstrip('/'), safe='/%')}/"


@dataclass(frozen=True)
class Client:
    address: str
    token: str

    def hand_in(self, files: Files) -> Any:
        """Returns the receipt."""
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            for path, content in files.items():
                archive.writestr(path, content)
        if packed.tell() > (most := self._ask("limits")["max_bytes"]):
            raise InputError(f"your work is larger than the server's limit of {most // 2**20} MB")
        return self._ask("attempts", packed.getvalue())

    def feedback(self, attempt: int, seconds: float) -> Any:
        """None if it is not graded within `seconds`."""
        give_up, pause = time.monotonic() + seconds, 0.5
        while not (answer := self._ask(f"attempts/{attempt}"))["ready"]:
            if (left := give_up - time.monotonic()) <= 0:
                return None
            time.sleep(pause := min(2 * pause, LONGEST_PAUSE, left))
        return answer

    def _ask(self, route: str, upload: bytes | None = None) -> Any:
        headers = {"Content-Type": "application/zip", "Rlbench-Filename": "submission.zip"}
        request = Request(self.address + route, upload, headers if upload else {})
        request.add_unredirected_header("Authorization", f"Bearer {quote(self.token.strip())}")
        direct = urlsplit(self.address).hostname in LOOPBACK
        opener = build_opener(ProxyHandler({} if direct else None))
        try:
            try:
                with opener.open(request, timeout=TIMEOUT_SECONDS) as reply:
                    return json.load(reply)
            except HTTPError as refusal:
                with refusal:
                    reason = json.load(refusal)["detail"]
        except (OSError, HTTPException) as error:
            reason = f"no answer ({getattr(error, 'reason', error)}). It is safe to send again"
        except ValueError, KeyError, TypeError:
            reason = "the answer was not an rlbench server's. Check the address"
        raise InputError(f"{self.address}: {reason}")
