"""The commands and their arguments. Nothing heavy is imported until one runs."""

import warnings
from pathlib import Path
from typing import Any

import click

import obverse as ov
from obverse.cli import options, table_source
from obverse.cli.destination import check_destination, protect_decision
from obverse.cli.output import progress_bar, say, show
from obverse.cli.sources import input_files, read_cases, study_options
from obverse.reporting.printable import printable

_VERIFY_FAILED = 1
_INTERRUPTED = 130
_TABLES = {".csv", ".tsv", ".dat", ".txt", ".xlsx", ".xls", ".ods", ".parquet"}


class _BadInput(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    """Turns refusals and Ctrl-C into one line and an exit status."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with warnings.catch_warnings(action="always", category=UserWarning):
                warnings.showwarning = lambda message, *_, **__: say(str(message))
                return super().invoke(ctx)
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            ctx.exit(_INTERRUPTED)
        except (ov.InputError, OSError) as error:
            raise _BadInput(printable(str(error))) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="obverse", message="%(package)s %(version)s")
def main() -> None:
    """Learn the objective weights behind observed decisions, and prove them.

    The exit status is 0 for any verdict, 1 when verify or check fails, and 2 for bad input.
    """


@main.command()
@options.fit_file
@click.argument("model", type=options.PATH)
@click.option(
    "--out", type=options.PATH, metavar="FILE", help="Write the plan, or a table's CSV, here."
)
@options.as_json
@options.rule_file
@options.time_limit
@options.solve_limit
@options.solver
@options.together(*(table_source.OPTIONS[name] for name in table_source.FOR_NEW_CASES))
@options.no_saved_options
@click.option("--study", type=options.PATH, help="The fit's own, which sharpens the confidence.")
@click.option("--start", type=options.PATH, metavar="SOL", help="A plan to improve on.")
@click.option("--no-confidence", is_flag=True, help="Solve once, and do not say how sure it is.")
def predict(
    fit_file: Path,
    model: Path,
    out: Path | None,
    as_json: bool,
    features: Path | None,
    study: Path | None,
    no_confidence: bool,
    no_saved_options: bool,
    **limits: Any,
) -> None:
    """Solve a new model under the weights of a saved fit.

    MODEL may also be a table of new choices or, with --links, of origins and destinations.
    """
    saved = ov.load(fit_file)
    layout = {name: limits.pop(name) for name in table_source.FOR_NEW_CASES}
    suffix = Path(model.name.lower().removesuffix(".gz")).suffix
    is_table = suffix in _TABLES or any(layout.values())
    if is_table and (features or any(limit is not None for limit in limits.values())):
        raise ov.InputError(
            f"{model}: --features, solvers and time limits do not apply to a table."
        )
    if out is not None:
        inputs = [fit_file, model, features, layout["links"], limits["start"]]
        inputs += input_files({"study": model}, saved) if is_table else []
        check_destination(out, [*inputs, *(input_files({"study": study}, saved) if study else ())])
        protect_decision(out, saved.cases.names)
    if study is not None:
        saved = saved.with_observations(study)
    with progress_bar("Solving"):
        prediction = (
            table_source.predict(saved, model, not no_saved_options, **layout)
            if is_table
            else ov.predict(saved, model, features=features, confidence=not no_confidence, **limits)
        )
    show(prediction, as_json, save_to=out)


@main.command()
@options.fit_file
@options.as_json
@options.workers
@options.time_limit
@options.solve_limit
@options.solver
@options.no_saved_options
@study_options
def verify(fit_file: Path, as_json: bool, **settings: Any) -> None:
    """Check a saved fit by solving every case from nothing."""
    saved = ov.load(fit_file)
    cases = read_cases(settings, saved)
    with progress_bar("Verifying") as progress:
        verification = ov.verify(saved, cases, progress=progress, **settings)
    show(verification, as_json)
    if not verification.passed:
        raise click.exceptions.Exit(_VERIFY_FAILED)
