"""Which requests are answered, and the headers that every answer gets.

The secret is the first part of each path. A cookie would also be sent to every other server on
this machine, since browsers do not keep cookies apart by port.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from hmac import compare_digest
from http import HTTPStatus
from typing import NamedTuple
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment
from wsgiref.util import shift_path_info

from werkzeug.wrappers import Response

from diarize.web import limits

LOOPBACK = "127.0.0.1"

_WRONG_ADDRESS = (
    "This is not diarize's current address. It prints a new one each time that it starts: copy "
    "the whole of that address from the window in which you started it."
)
_OTHER_SITE = "This request came from another site, and was refused."


class Refusal(NamedTuple):
    status: HTTPStatus
    sentence: str


def protective_headers(script_source: str = "'self'") -> dict[str, str]:
    """The headers of every response. `script_source` is the policy's `script-src`."""
    return {
        "Content-Security-Policy": (
            f"default-src 'none'; style-src 'unsafe-inline'; script-src {script_source}; "
            "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
        ),
        # Under "no-referrer", browsers would send our own forms with the origin "null".
        "Referrer-Policy": "same-origin",
        # Keeps essays out of the browser's cache on disk.
        "Cache-Control": "no-store",
        "Cross-Origin-Resource-Policy": "same-origin",
        "X-Content-Type-Options": "nosniff",
    }


@dataclass(frozen=True)
class Guard:
    secret: str = field(repr=False)
    port: int

    @property
    def address(self) -> str:
        return f"http://{LOOPBACK}:{self.port}/{self.secret}/"

    def refusal(self, path: str, host: str | None, origin: str | None, size: int) -> Refusal | None:
        """Why a request with these headers is refused, or None. `size` is its Content-Length."""
        # Browsers leave the default port out.
        port = "" if self.port == 80 else f":{self.port}"
        secret, _, rest = path.removeprefix("/").partition("/")
        has_secret = compare_digest(secret.encode(), self.secret.encode())
        if not has_secret or host not in (LOOPBACK + port, "localhost" + port):
            return Refusal(HTTPStatus.FORBIDDEN, _WRONG_ADDRESS)
        if origin not in (None, f"http://{host}"):
            return Refusal(HTTPStatus.FORBIDDEN, _OTHER_SITE)
        is_class = rest.startswith("class")
        if size >= (limits.MAX_REQUEST_BYTES if is_class else limits.MAX_TEXT_REQUEST_BYTES):
            return Refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, limits.REQUEST_TOO_LARGE)
        return None

    def around(self, application: WSGIApplication) -> WSGIApplication:
        """Wrap `application`. It sees only the requests that pass, with the secret as its root."""

        def guarded(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
            host, origin = environ.get("HTTP_HOST"), environ.get("HTTP_ORIGIN")
            size = int(environ.get("CONTENT_LENGTH") or 0)
            if refusal := self.refusal(environ["PATH_INFO"], host, origin, size):
                response = Response(refusal.sentence, refusal.status, protective_headers())
                return response(environ, start_response)
            shift_path_info(environ)
            return application(environ, start_response)

        return guarded
