"""``hcverify certify``."""

from pathlib import Path
from typing import Annotated, TypedDict

from typer import Argument, Option

from verify import interrupts
from verify.cli import options
from verify.errors import InputError
from verify.reading import Reading


class Asked(TypedDict):
    community: options.Community
    k: Annotated[int | None, Option("--k", metavar="K", help="Find a community of K vertices first.")]
    partition: options.Partition
    blocks: Annotated[int | None, Option(metavar="R", help="Find a partition into R equal blocks first.")]
    group: options.Group
    time_limit: options.TimeLimit
    margin_tol: Annotated[float | None, Option(metavar="TOL", help="Go on until the margin is known this closely.")]
    construction: Annotated[
        str | None, Option(metavar="NAME", help="Try only theorem1, theorem2, lemma3, lemma4 or theorem7.")
    ]
    digits: options.Digits
    cross_check: Annotated[
        str | None, Option(metavar="SOLVER", help="Also solve the relaxation with auto, scs, clarabel or mosek.")
    ]


def run(
    data: Annotated[
        list[Path], Argument(metavar="DATA...", help="A matrix, a graph or a case; or several, or a folder.")
    ],
    export: options.Export = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Write each file's report and proof, and an index.")] = None,
    as_json: options.Json = False,
    *,
    asked: Asked,
    files: options.Files,
    reading: Reading,
) -> None:
    """Prove whether the SDP relaxation recovers a community or a partition."""
    from verify.api.certify import certify
    from verify.cli.console import progress
    from verify.cli.output import finish
    from verify.cli.targets import require_outputs
    from verify.results.certify import CertifyResult

    def certify_one(path: Path) -> CertifyResult:
        with progress(asked["time_limit"]) as show:
            return certify(path, progress=show, **asked, **reading)

    listing = asked["community"] or asked["partition"]
    if len(data) > 1 or data[0].is_dir() or out is not None:
        from verify.cli.batch import run_batch

        if export or any(files.values()):
            raise InputError("for several files, --out DIR takes the place of the other outputs")
        run_batch(data, certify_one, out=out, as_json=as_json, listing=listing)
    require_outputs([*data, listing], export=export, **files)
    with interrupts.deferred():
        finish(certify_one(data[0]), as_json=as_json, export=export, **files)
