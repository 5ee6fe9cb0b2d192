"""The exceptions that cross the package's layers."""


class InputError(ValueError):
    """Bad data or bad arguments. The message names the cause, and the command exits with status 2."""


class Rejected(ValueError):
    """A proof is malformed or does not prove its claim. The message is the reason."""


def require(condition: object, reason: str) -> None:
    """Reject the proof unless ``condition`` holds. State it positively, so that a NaN rejects."""
    if not condition:
        raise Rejected(reason)
