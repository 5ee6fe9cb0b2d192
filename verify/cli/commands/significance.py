"""``hcverify significance``."""

from typing import Annotated, TypedDict

from typer import Option

from verify import interrupts
from verify.cli import options
from verify.reading import Reading

Sizes = Annotated[
    str | None,
    Option("--k", metavar="K", help="The size, or ROWSxCOLUMNS; or LOW:HIGH[:STEP] or A,B,C, to choose among."),
]


class Asked(TypedDict):
    community: options.Community
    group: options.Group
    null: Annotated[
        str | None,
        Option("--null", metavar="NULL", help="What chance means: shuffle, degrees, samples, or a folder of matrices."),
    ]
    objective: options.Objective
    resolution: options.Resolution
    seed: Annotated[int | None, Option(metavar="S", help="The seed. The default comes from the data's hash.")]
    max_steps: Annotated[int | None, Option(metavar="N", help="The most nodes for a draw. The default is 300.")]


def run(
    data: options.Data,
    k: Sizes = None,
    draws: Annotated[int, Option(metavar="N", help="The most matrices to draw from the null.")] = 999,
    as_json: options.Json = False,
    *,
    asked: Asked,
    effort: options.Effort,
    files: options.Reports,
    reading: Reading,
) -> None:
    """Test whether a group is more than chance, however it was found."""
    from verify.api.significance import significance
    from verify.cli.console import progress
    from verify.cli.output import finish
    from verify.cli.targets import require_outputs

    sizes = options.parse_sizes(k)
    require_outputs([data, asked["community"]], **files)
    with interrupts.deferred():
        with progress(effort["time_limit"]) as show:
            result = significance(data, k=sizes, draws=draws, progress=show, **asked, **effort, **reading)
        finish(result, as_json=as_json, **files)
