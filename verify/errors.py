"""The exceptions that cross the package's layers, and the plainest tests that raise them."""

from numbers import Integral


class InputError(ValueError):
    """Bad data or bad arguments. The message names the cause, and the command exits with status 2."""


class Rejected(ValueError):
    """A proof is malformed or does not prove its claim. The message is the reason."""


def require(condition: object, reason: str) -> None:
    """Reject the proof unless ``condition`` holds. State it positively, so that a NaN rejects."""
    if not condition:
        raise Rejected(reason)


def whole_number(name: str, value: object, least: int, most: int | None = None) -> int:
    """An argument that must be an integer within these limits."""
    if isinstance(value, Integral) and not isinstance(value, bool) and least <= int(value) <= (most or int(value)):
        return int(value)
    limits = f"of at least {least}" if most is None else f"from {least} to {most:,}"
    raise InputError(f"{name} must be a whole number {limits}, not {value!r}")
