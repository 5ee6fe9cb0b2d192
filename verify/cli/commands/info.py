"""``hcverify info``."""

from verify.cli import options
from verify.reading import Reading


def run(data: options.Data, as_json: options.Json = False, *, reading: Reading) -> None:
    """Show how a file is read: its size, weights and labels, and all that reading changed."""
    from verify.cli.output import finish
    from verify.data import load
    from verify.results.info import InfoResult

    finish(InfoResult.of(load(data, **reading)), as_json=as_json)
