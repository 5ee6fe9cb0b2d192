"""``hcverify partition``."""

from pathlib import Path
from typing import Annotated, TypedDict

from typer import Option

from verify import interrupts
from verify.cli import options
from verify.reading import Reading

Given = Annotated[Path | None, Option(metavar="FILE", help="Start from this partition, and compare with it.")]


class Question(TypedDict):
    objective: Annotated[
        str | None, Option(metavar="NAME", help="modularity, the default; or weight, for signed data.")
    ]
    resolution: options.Resolution
    baseline: options.Baseline


def run(
    data: options.Data,
    partition: Given = None,
    as_json: options.Json = False,
    *,
    question: Question,
    search: options.Search,
    files: options.Files,
    reading: Reading,
) -> None:
    """Find the best partition, with blocks of any size, and prove it."""
    from verify.api.partition import solve_partition
    from verify.cli.console import progress
    from verify.cli.output import finish
    from verify.cli.targets import require_outputs

    require_outputs([data, partition], **files)
    with interrupts.deferred():
        with progress(search["time_limit"]) as show:
            result = solve_partition(
                data, partition, checkpoint=files["proof"], progress=show, **question, **search, **reading
            )
        finish(result, as_json=as_json, **files)
