"""The arguments that several commands share.

A command's parameter whose type is a TypedDict stands for one option for each key, so that it is passed on whole.
"""

import inspect
import re
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, TypedDict, is_typeddict

from typer import Argument, Option

from verify.errors import InputError
from verify.limits import DEFAULT_TIME_LIMIT
from verify.reading import Reading

Data = Annotated[Path, Argument(metavar="DATA", help="A matrix, a graph or a generated case.", show_default=False)]
Community = Annotated[Path | None, Option(metavar="FILE", help="A file that lists the community's labels.")]
Group = Annotated[str | None, Option(metavar="NAME", help="Which group of that file is meant, if it holds several.")]
Partition = Annotated[Path | None, Option(metavar="FILE", help="A file with 'label block' on each line.")]
Report = Annotated[Path | None, Option(metavar="OUT", help="Write a report: .html, .md or .json.")]
Jobs = Annotated[int | None, Option(metavar="N", help="How many processes work. The default is one for each core.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Use the workers of this Dask scheduler instead.")]
Objective = Annotated[str | None, Option(metavar="NAME", help="What is best: weight, least, absolute or modularity.")]
Resolution = Annotated[float | None, Option(metavar="R", help="Modularity's resolution. The default is 1.")]
Baseline = Annotated[float | None, Option(metavar="X", help="What each pair inside a block costs. The default is 0.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object in place of the summary.")]
TimeLimit = Annotated[float, Option(metavar="SECONDS", help="Stop then, with the best answer that is proved.")]
Digits = Annotated[int | None, Option(metavar="D", help="Also give the proof's residuals and eigenvalues to D digits.")]
Export = Annotated[
    Path | None, Option(metavar="OUT", help="Write the certificate or witness in the form inspect reads.")
]


class Question(TypedDict):
    """What ``solve`` asks of a set, and ``check`` expects of its proof."""

    objective: Objective
    resolution: Resolution
    include: Annotated[
        str | None, Option(metavar="LABELS", help="Sets must hold these: a file, or labels between commas.")
    ]
    exclude: Annotated[str | None, Option(metavar="LABELS", help="Sets must leave these out.")]
    keep: Annotated[int | None, Option(metavar="M", help="Sets must keep at least M of --community.")]
    within: Annotated[float | None, Option(metavar="FRACTION", help="What all sets this close to the best agree on.")]


class Effort(TypedDict):
    time_limit: TimeLimit
    jobs: Jobs
    scheduler: Scheduler


class Search(Effort):
    gap: Annotated[float, Option(metavar="FRACTION", help="Stop once the bound is within this share of the value.")]
    resume: Annotated[Path | None, Option(metavar="PROOF", help="Go on from this bounded proof of the same question.")]


class Reports(TypedDict):
    report: Report
    figures: Annotated[Path | None, Option(metavar="DIR", help="Write the report's pictures as SVG and PDF.")]
    members: Annotated[
        Path | None, Option(metavar="OUT.csv", help="Write each member, its group and its weight to it.")
    ]


class Files(Reports):
    proof: Annotated[Path | None, Option("--proof", metavar="OUT", help="Write the proof to this .npz file.")]
    bundle: Annotated[
        Path | None, Option(metavar="DIR", help="Write the matrix, labels, proof and report to a folder.")
    ]


def _text(metavar: str, help: str) -> object:
    return Annotated[str | None, Option(metavar=metavar, help=help)]


def _switch(help: str) -> object:
    return Annotated[bool | None, Option(help=help, show_default=False)]


_READING = {
    "format": _text("NAME", "The data's format, where its name hides it."),
    "weight": _text("NAME", "The column or attribute that holds the weights, or none."),
    "symmetrize": _text("sum|mean|max", "How to merge repeated or opposite edges whose weights differ."),
    "header": _switch("Whether the first line names the columns."),
    "row_labels": _switch("Whether the first column of a table holds labels."),
    "comments": _switch("Whether lines that open with # or % are comments."),
    "ends": _text("A,B", "The columns that hold the ends of the edges, by name or by number from 1."),
    "sheet": _text("NAME", "The workbook's sheet."),
    "relation": _text("NAME", "The Pajek file's relation or network."),
    "encoding": _text("NAME", "The text's encoding, if it is not UTF-8."),
    "bipartite": _switch("Whether the two ends, or rows and columns, are different things even where labels agree."),
    "correlate": _text("rows|columns", "Use the Pearson correlations between a table's rows, or between its columns."),
}

_DEFAULTS = {"time_limit": DEFAULT_TIME_LIMIT, "gap": 0.0}


def with_option_groups(run: Callable[..., None]) -> Callable[..., None]:
    """A command in which each group is spelled out as its options. Their default is None, unless listed above."""
    parameters = []
    groups = {}
    for own in inspect.signature(run).parameters.values():
        if not is_typeddict(own.annotation):
            parameters.append(own.replace(kind=own.KEYWORD_ONLY))
            continue
        groups[own.name] = _READING if own.annotation is Reading else own.annotation.__annotations__
        for name, annotation in groups[own.name].items():
            parameters.append(
                inspect.Parameter(name, own.KEYWORD_ONLY, default=_DEFAULTS.get(name), annotation=annotation)
            )

    @wraps(run)
    def command(**arguments: object) -> None:
        gathered = {group: {name: arguments.pop(name) for name in options} for group, options in groups.items()}
        run(**arguments, **gathered)

    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return command


def listings(question: Question) -> list[Path]:
    """The files that a question may name."""
    return [Path(labels) for labels in (question["include"], question["exclude"]) if labels]


def parse_sizes(text: str | None) -> int | tuple[int, int] | range | list[int] | None:
    """The value of ``--k``, in the form that the Python calls take.

    >>> [parse_sizes(text) for text in ("7", "2:30:4", "5,10", "20x8")]
    [7, range(2, 31, 4), [5, 10], (20, 8)]
    """
    if text is None:
        return None
    shape = re.sub(r"\s*[0-9]{1,18}\s*", "N", text.lower().replace("\u00d7", "x"))
    numbers = [int(digits) for digits in re.findall("[0-9]{1,18}", text)]
    if shape == "N":
        return numbers[0]
    if shape == "NxN":
        return numbers[0], numbers[1]
    if shape == "N:N" or (shape == "N:N:N" and numbers[2]):
        return range(numbers[0], numbers[1] + 1, *numbers[2:])
    if re.fullmatch("N(,N)+", shape):
        return numbers
    raise InputError(f"--k takes a size such as 10, sizes such as 2:30, 5:50:5 or 5,10,20, or 20x8, not {text!r}")
