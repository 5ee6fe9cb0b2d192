"""The arguments that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Data = Annotated[Path, Argument(metavar="DATA", help="A matrix, a graph or a generated case.", show_default=False)]
Format = Annotated[str | None, Option("--format", metavar="NAME", help="The data's format, where its name hides it.")]
Weight = Annotated[str | None, Option(metavar="NAME", help="The column or attribute that holds the weights.")]
Symmetrize = Annotated[
    str | None, Option(metavar="sum|mean|max", help="How to merge repeated or opposite edges whose weights differ.")
]
Community = Annotated[Path | None, Option(metavar="FILE", help="A file that lists the community's labels.")]
ProofOut = Annotated[Path | None, Option("--proof", metavar="OUT", help="Write the proof to this .npz file.")]
Report = Annotated[Path | None, Option(metavar="OUT", help="Write a report: .html, .md or .json.")]
Bundle = Annotated[Path | None, Option(metavar="DIR", help="Write the matrix, labels, proof and report to a folder.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object in place of the summary.")]
TimeLimit = Annotated[float, Option(metavar="SECONDS", help="Stop then, with the best answer that is proved.")]
Digits = Annotated[int | None, Option(metavar="D", help="Also give the proof's residuals and eigenvalues to D digits.")]
Export = Annotated[
    Path | None, Option(metavar="OUT", help="Write the certificate or witness in the form inspect reads.")
]
