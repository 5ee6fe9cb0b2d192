"""The page of ``solve``, for one size."""

from verify.files import part_of
from verify.report.document import Block, Document, Fields, Labels, Paragraph, Section
from verify.report.pages import common, members, optimum
from verify.report.pages.meaning import meaning, qualified
from verify.report.text import number
from verify.results.solve import Rival, SolveResult, without


def describe(result: SolveResult, *, brief: bool) -> Document:
    conclusion = result.conclusion
    least = conclusion.subject.unit < 0
    sections = [
        meaning(conclusion, result.status),
        Section("Result", [optimum.fields(result, ("Mean weight", result.mean_weight))]),
        Section(f"Community (K = {result.size})", listing(result)),
        *near_best_section(result),
        *given_section(result),
        *_runner_up_section(result),
    ]
    if not brief:
        sections.append(members.section(result.instance, result.members, least=least))
        pictures = members.pictures(result.instance, [result.members], least=least)
        sections.append(Section("Pictures", [*pictures, optimum.history_picture(result, "set")]))
    sections.append(common.data_section(result.instance, brief=brief))
    return Document(title(result), optimum.headline(result), "open" if result.exit_status else "yes", sections)


def title(result: SolveResult) -> str:
    return qualified(str(result.status), None, result.failure_probability is not None)


def listing(result: SolveResult, name: str = "") -> list[Block]:
    """The members, with a block's rows and columns apart."""
    if result.rows is None or result.columns is None:
        return [Labels(result.community, name)]
    return [Labels(result.rows, f"{name} rows".strip().capitalize()), Labels(result.columns, "Columns")]


def reproduce(first: SolveResult, **sizes: object) -> Section:
    """The commands that ask for this set again, or for all these ``sizes``, and check the proof of the first."""
    instance = first.instance
    options = first.asked | sizes | {"runner_up": first.runner_up is not None, "proof": common.PROOF}
    search = common.data_command("solve", instance, **options)
    check = common.check_command(instance, str(part_of(common.PROOF, *first.name)))
    return common.reproduce_section([search, check], "community.txt stands for your set." * bool(first.keep), instance)


def near_best_section(result: SolveResult) -> list[Section]:
    if result.core is None:
        return []
    more = "Neither figure can be larger." if result.within_settled else "More time may prove more."
    blocks: list[Block] = [Paragraph(f"{result.conclusion.near_best.strip()} {more}")]
    if result.core:
        blocks.append(Labels(result.core, "Core"))
    if others := without(result.community, result.core):
        blocks.append(Labels(others, "Can be replaced" if result.within_settled else "Not proved to be needed"))
    return [Section(f"Near-best sets (K = {result.size})", blocks)]


def given_section(result: SolveResult) -> list[Section]:
    """How the user's own set compares, if there is one."""
    given = result.given
    if given is None:
        return []
    sentence = optimum.standing(result, given.behind, "set")
    if not given.meets_constraints:
        sentence = "It does not meet the constraints."
    return [Section(f"Your set (K = {result.size})", [Paragraph(sentence), *_comparison(given)])]


def _runner_up_section(result: SolveResult) -> list[Section]:
    limit = result.conclusion.facts.runner_up_bound
    if result.runner_up is None or limit is None:
        return []
    sentence = (
        f"It is the next best that was found. No other is better than {result.conclusion.text(limit, bound=True)}."
    )
    if result.runner_up_proved:
        sentence = "It is proved to be next best." if result.runner_up.behind else "It ties with the best set."
    return [Section("Runner-up", [Paragraph(sentence), *_comparison(result.runner_up)])]


def _comparison(rival: Rival) -> list[Block]:
    if not rival.missing:
        return []
    figures = Fields([("Value", number(rival.value, 12)), ("Behind by", number(rival.behind, 12))])
    return [figures, Labels(rival.missing, "It lacks"), Labels(rival.extra, "It has instead")]
