"""A result's pictures as files for a paper."""

from pathlib import Path

from verify.files import PathLike
from verify.report import describe
from verify.report.document import Picture
from verify.report.folder import OutputFolder
from verify.results.common import Result

CAPTIONS = "captions.txt"
SUFFIXES = (".svg", ".pdf")


def write_figures(result: Result, folder: PathLike) -> list[Path]:
    """Write each picture of the report as ``figure-N.svg`` and ``figure-N.pdf``, with a file of their captions."""
    from verify.report.pictures.figure import rendered

    blocks = (block for section in describe(result).sections for block in section.blocks)
    pictures = {f"figure-{n}": block for n, block in enumerate((b for b in blocks if isinstance(b, Picture)), 1)}
    names = {stem + suffix: picture for stem, picture in pictures.items() for suffix in SUFFIXES}
    output = OutputFolder(folder)
    output.require_free(CAPTIONS, *names)
    for name, picture in names.items():
        output.write_bytes(name, rendered(picture, Path(name).suffix[1:], dpi=300))
    captions = "".join(f"{stem}: {picture.caption}\n" for stem, picture in pictures.items())
    output.write_bytes(CAPTIONS, captions.encode())
    return [output.path / name for name in names]
