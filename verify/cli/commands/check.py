"""``hcverify check``."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from verify.cli import options


def run(
    data: options.Data,
    proof: Annotated[Path, Argument(metavar="PROOF", help="A proof that certify or solve wrote.")],
    exact: Annotated[bool, Option("--exact", help="Use the second checker, in exact arithmetic.")] = False,
    expect: Annotated[str | None, Option(metavar="CLAIM", help="Fail unless the proof establishes this.")] = None,
    community: Annotated[Path | None, Option(metavar="FILE", help="Fail unless it is about these labels.")] = None,
    partition: Annotated[Path | None, Option(metavar="FILE", help="Fail unless it is about these blocks.")] = None,
    recheck: Annotated[bool, Option("--recheck", help="Try it on a matrix whose hash differs.")] = False,
    digits: options.Digits = None,
    report: options.Report = None,
    export: options.Export = None,
    as_json: options.Json = False,
    format: options.Format = None,
    weight: options.Weight = None,
    symmetrize: options.Symmetrize = None,
) -> None:
    """Check a proof against the data, with no search."""
    from verify.api.check import check
    from verify.cli.output import finish, require_outputs

    require_outputs([data, proof, community, partition], report=report, export=export)
    pins: dict[str, Any] = {"expect": expect, "community": community, "partition": partition}
    reading = {"format": format, "weight": weight, "symmetrize": symmetrize}
    result = check(data, proof, exact=exact, recheck=recheck, digits=digits, **pins, **reading)
    finish(result, as_json=as_json, report=report, export=export)
