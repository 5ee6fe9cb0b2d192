"""``hcverify check``."""

from pathlib import Path
from typing import Annotated, TypedDict

from typer import Argument, Option

from verify.cli import options
from verify.errors import InputError
from verify.reading import Reading


class Asked(TypedDict):
    expect: Annotated[str | None, Option(metavar="CLAIM", help="Fail unless the proof establishes this.")]
    community: Annotated[Path | None, Option(metavar="FILE", help="Fail unless it is about these labels.")]
    group: options.Group
    partition: Annotated[Path | None, Option(metavar="FILE", help="Fail unless it is about these blocks.")]
    blocks: Annotated[int | None, Option(metavar="R", help="Fail unless it is about this many equal blocks.")]
    baseline: options.Baseline
    time_limit: Annotated[float, Option(metavar="SECONDS", help="Give up then.")]
    digits: options.Digits


def run(
    data: options.Data,
    proof: Annotated[Path, Argument(metavar="PROOF", help="A proof that certify or solve wrote.")],
    exact: Annotated[bool, Option("--exact", help="Use the second checker, in exact arithmetic.")] = False,
    recheck: Annotated[bool, Option("--recheck", help="Try it on a matrix whose hash differs.")] = False,
    k: Annotated[
        str | None, Option("--k", metavar="K", help="Fail unless it is about this size, or ROWSxCOLUMNS.")
    ] = None,
    report: options.Report = None,
    export: options.Export = None,
    as_json: options.Json = False,
    *,
    asked: Asked,
    question: options.Question,
    reading: Reading,
) -> None:
    """Check a proof against the data, with no search."""
    from verify.api.check import check
    from verify.cli.console import progress
    from verify.cli.output import finish
    from verify.cli.targets import require_outputs

    size = options.parse_sizes(k)
    if isinstance(size, range | list):
        raise InputError("a proof is about one size, so --k takes no range or list here")
    inputs = [data, proof, asked["community"], asked["partition"], *options.listings(question)]
    require_outputs(inputs, report=report, export=export)
    with progress(asked["time_limit"]) as show:
        result = check(data, proof, exact=exact, k=size, recheck=recheck, progress=show, **asked, **question, **reading)
    finish(result, as_json=as_json, report=report, export=export)
