"""The page of ``thresholds``."""

from verify.report.document import Cell, Document, Fields, Paragraph, Section, Table
from verify.report.text import number
from verify.results.thresholds import Threshold, ThresholdsResult


def describe(result: ThresholdsResult, *, brief: bool) -> Document:
    """The summary is the whole page."""
    given = {"n": result.n, "K": result.k} | result.parameters
    parameters = ", ".join(f"{name} = {number(value)}" for name, value in given.items() if value is not None)
    has_signal = result.parameters[result.signal] is not None
    header = ["Statement", *(["Left", "Right", "Holds"] if has_signal else []), f"Critical {result.signal}", "Meaning"]
    table = Table(header, [_row(threshold, has_signal) for threshold in result.thresholds])
    quantities = [(name, "does not exist" if value is None else value) for name, value in result.quantities.items()]
    sections = [
        Section("Thresholds", [table]),
        Section("Inequalities", [Fields([(threshold.name, threshold.statement) for threshold in result.thresholds])]),
        Section("Quantities", [Fields(quantities)]),
        Section("Notes", [Paragraph(note) for note in result.notes]),
    ]
    headline = f"What the paper predicts as n grows, evaluated at {parameters}."
    return Document(f"thresholds: {result.model}", headline, "neutral", sections)


def _row(threshold: Threshold, has_signal: bool) -> list[Cell]:
    sides: list[Cell] = [threshold.left, threshold.right, threshold.holds] if has_signal else []
    return [threshold.name, *sides, threshold.critical, f"{threshold.meaning}. {threshold.note}".strip()]
