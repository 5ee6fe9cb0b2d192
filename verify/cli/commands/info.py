"""``hcverify info``."""

from verify.cli import options


def run(
    data: options.Data,
    as_json: options.Json = False,
    format: options.Format = None,
    weight: options.Weight = None,
    symmetrize: options.Symmetrize = None,
) -> None:
    """Show how a file is read: its size, weights and labels, and all that reading changed."""
    from verify.cli.output import finish
    from verify.data import load
    from verify.results.info import InfoResult

    finish(InfoResult.of(load(data, format=format, weight=weight, symmetrize=symmetrize)), as_json=as_json)
