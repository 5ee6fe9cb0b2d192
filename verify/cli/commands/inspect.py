"""``hcverify inspect``."""

from pathlib import Path
from typing import Annotated

from typer import Option

from verify.cli import options
from verify.errors import InputError
from verify.reading import Reading

Dual = Annotated[Path | None, Option(metavar="FILE", help="Lemma 1's lam, eta, D and B; for a partition, mu and S.")]
Witness = Annotated[Path | None, Option(metavar="FILE", help="A feasible point: Z of (3), or Y of (33).")]


def run(
    data: options.Data,
    community: options.Community = None,
    partition: options.Partition = None,
    group: options.Group = None,
    dual: Dual = None,
    witness: Witness = None,
    digits: options.Digits = None,
    report: options.Report = None,
    as_json: options.Json = False,
    *,
    reading: Reading,
) -> None:
    """Test your own dual certificate or feasible point, condition by condition."""
    from verify.cli.output import finish
    from verify.cli.targets import require_outputs
    from verify.referee.exchange import read_form
    from verify.referee.inspection import inspect, posed
    from verify.referee.steps import RELAXATIONS
    from verify.results.inspection import Kind

    path = dual or witness
    if path is None or (dual and witness):
        raise InputError("give either --dual FILE or --witness FILE")
    require_outputs([data, community, partition, path], report=report)
    subject = posed(data, community, partition, group, reading)
    kind = Kind.DUAL if dual else Kind.WITNESS
    arrays = read_form(path, RELAXATIONS[subject.problem].form(kind).names)
    finish(inspect(subject, kind, arrays, digits), as_json=as_json, report=report)
