"""The layout of ``--help``: the main commands first, and options in groups. Rich would double its start-up time."""

import inspect
from collections import defaultdict
from typing import Any

from typer.core import TyperCommand, TyperGroup

from verify.reading import Reading

COMMANDS = {
    "Prove": ("solve", "certify", "partition", "significance"),
    "Check": ("check", "inspect", "info", "selftest"),
    "Study the paper": ("generate", "thresholds", "sweep", "audit"),
}

_EFFORT = ("gap", "time_limit", "margin_tol", "draws", "seed", "max_steps", "jobs", "scheduler", "resume")
_OUTPUT = ("proof", "report", "figures", "bundle", "members", "export", "out", "as_json", "digits", "help")
_GROUPS = {"Effort": _EFFORT, "Output": _OUTPUT, "Reading the data": tuple(Reading.__annotations__)}


class Commands(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for title, names in COMMANDS.items():
            sentences = {
                name: inspect.cleandoc(self.commands[name].help or "") for name in names if name in self.commands
            }
            with formatter.section(title):
                formatter.write_dl([(name, text.partition("\n\n")[0]) for name, text in sentences.items()])


class Command(TyperCommand):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        records = defaultdict(list)
        for parameter in self.get_params(ctx):
            title = next((title for title, names in _GROUPS.items() if parameter.name in names), "The question")
            records["Arguments" if parameter.param_type_name == "argument" else title].append(parameter)
        for title, names in _GROUPS.items():
            records[title].sort(key=lambda parameter: names.index(parameter.name))
        for title in ("Arguments", "The question", *_GROUPS):
            if rows := [row for parameter in records[title] if (row := parameter.get_help_record(ctx))]:
                with formatter.section(title):
                    formatter.write_dl(rows)
