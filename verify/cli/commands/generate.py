"""``hcverify generate``."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from verify.cli import options
from verify.errors import InputError


class ModelName(StrEnum):
    GAUSSIAN = "gaussian"
    BERNOULLI = "bernoulli"
    BLOCKS = "blocks"


def run(
    model: Annotated[ModelName, Argument(help="The random model.", show_default=False)],
    n: Annotated[int, Option("--n", metavar="N", help="The number of vertices.")],
    k: Annotated[int, Option("--k", metavar="K", help="The size of the community, or of each block.")],
    seed: Annotated[int, Option(metavar="S", help="The same seed gives the same case.")],
    out: Annotated[Path, Option(metavar="CASE.npz", help="The case file to write.")],
    mu: Annotated[float | None, Option("--mu", metavar="MU", help="gaussian: the mean inside the community.")] = None,
    p: Annotated[float | None, Option("--p", metavar="P", help="The probability of an edge inside.")] = None,
    q: Annotated[float | None, Option("--q", metavar="Q", help="The probability of any other edge.")] = None,
    as_json: options.Json = False,
) -> None:
    """Draw a random case with a planted community, or planted blocks."""
    from dataclasses import replace

    from verify.cli.output import finish, require_outputs, say
    from verify.data.case import save_case
    from verify.data.models import generate
    from verify.results.info import InfoResult

    if out.suffix.lower() != ".npz":
        raise InputError(f"cannot write the case {out}: its name must end in .npz")
    require_outputs([], proof=out)
    instance = generate(model.value, n=n, k=k, mu=mu, p=p, q=q, seed=seed)
    save_case(instance, out)
    say(f"wrote the case to {out}")
    finish(InfoResult.of(replace(instance, source=str(out), format="case")), as_json=as_json)
