"""Check a class or look at one text in a browser. Nothing leaves this machine.

It prints an address with a secret in it, and runs until Ctrl-C. All uploads are then deleted.
"""

import argparse

from diarize.cli.options import add_options, positive_integer

_LAST_PORT = 65_535
_MAX_SECONDS = 86_400


def _port(value: str) -> int:
    if not value.isdecimal() or int(value) > _LAST_PORT:
        raise argparse.ArgumentTypeError(f"must be a number from 0 to {_LAST_PORT}, not {value!r}")
    return int(value)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--port", type=_port, default=0, metavar="N", help="default: 0, which takes a free one")
    add("--no-browser", action="store_true", help="print the address, and do not open it")
    add(
        "--timeout",
        type=positive_integer,
        default=60,
        metavar="SECONDS",
        help="give up on a file after this long (default: %(default)s)",
    )
    add_options(parser, "preset")


def run(args: argparse.Namespace) -> int:
    # Flask would double the time of --help.
    from diarize.web.server import serve

    seconds = min(args.timeout, _MAX_SECONDS)
    serve(args.port, seconds, args.preset, opens_browser=not args.no_browser)
    return 0
