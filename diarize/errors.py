"""The one exception that callers need to catch."""


class InputError(ValueError):
    """A text, file, option or model cannot be used. The message names the cause.

    It is a `ValueError`, and the only exception that bad input raises.
    """
