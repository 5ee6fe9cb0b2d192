"""``hcverify solve``."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from typer import Option

from verify import interrupts
from verify.cli import options
from verify.errors import InputError
from verify.files import part_of
from verify.reading import Reading

_MOST_FILES = 10_000

Sizes = Annotated[
    str | None, Option("--k", metavar="K", help="The size; or LOW:HIGH[:STEP], or A,B,C; or ROWSxCOLUMNS of a table.")
]


def run(
    data: options.Data,
    k: Sizes = None,
    community: Annotated[Path | None, Option(metavar="FILE", help="Start from this set, and compare with it.")] = None,
    group: options.Group = None,
    top: Annotated[int | None, Option(metavar="N", help="Go on with the best among the rest, up to N sets.")] = None,
    runner_up: Annotated[bool, Option("--runner-up", help="Also prove how far behind the next best set is.")] = False,
    as_json: options.Json = False,
    *,
    question: options.Question,
    search: options.Search,
    files: options.Files,
    reading: Reading,
) -> None:
    """Find the K vertices of largest total weight, and prove it."""
    from verify.api.solve import solve
    from verify.cli.console import progress
    from verify.cli.output import Part, finish
    from verify.cli.targets import require_outputs
    from verify.results.solve import RangeResult, SolveResult

    sizes = options.parse_sizes(k)
    inputs = [data, community, *options.listings(question)]
    proof, bundle = files["proof"], files["bundle"]
    is_one = top is None and not isinstance(sizes, range | list)
    require_outputs(inputs, **(files if is_one else files | {"bundle": None}))
    if not is_one and (proof or bundle):
        listed = sizes if isinstance(sizes, range | list) else [None]
        if len(listed) * (top or 1) > _MOST_FILES:
            raise InputError(f"each set gets its own proof, and {len(listed) * (top or 1):,} are too many files")
        for size in listed:
            for rank in range(1, top + 1) if top else [None]:
                require_outputs(inputs, proof=part_of(proof, size, rank), bundle=part_of(bundle, size, rank))
    call: Callable[..., SolveResult | RangeResult] = solve  # Its overloads each take one kind of size.
    with interrupts.deferred():
        with progress(search["time_limit"]) as show:
            asked = {"community": community, "group": group, "top": top, "runner_up": runner_up, **question}
            result = call(data, sizes, checkpoint=proof, progress=show, **asked, **search, **reading)
        if not isinstance(result, RangeResult):
            finish(result, as_json=as_json, **files)
        parts = [Part(one, part_of(proof, *one.name), part_of(bundle, *one.name)) for one in result]
        finish(result, as_json=as_json, parts=parts, **files | {"proof": None, "bundle": None})
