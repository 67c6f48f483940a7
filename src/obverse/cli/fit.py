"""The `fit` command."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

import obverse as ov
from obverse.cli import options
from obverse.cli.destination import check_destination, checkpoint_of, fit_to_resume
from obverse.cli.output import progress_bar, say, show
from obverse.cli.sources import input_files, is_given, read_cases, say_saved, study_options


def _named_weights(_: object, __: object, settings: tuple[str, ...]) -> dict[str, float] | None:
    weights: dict[str, float] = {}
    for setting in settings:
        name, _, text = (part.strip() for part in setting.rpartition("="))
        if not name:
            raise click.BadParameter(f"write NAME=VALUE, as in cost=1, not '{setting}'.")
        if name in weights:
            raise click.BadParameter(f"'{name}' is given more than once.")
        weights[name] = click.FLOAT(text)
    return weights or None


def _today(_: object, __: object, settings: tuple[str, ...]) -> dict[str, float] | str | None:
    if len(settings) == 1 and ("=" not in settings[0] or Path(settings[0]).is_file()):
        return settings[0]
    if not all("=" in setting for setting in settings):
        raise click.BadParameter("give one file, or 'model', or NAME=VALUE for each weight.")
    return _named_weights(_, __, settings)


_FLAGS = {"fixed": "fix", "rules": "rule"}
_WEIGHTS: dict[str, Any] = {"multiple": True, "callback": _named_weights, "metavar": "NAME=VALUE"}


@click.command()
@click.option("--out", type=options.PATH, metavar="FIT", help="Save the fit to this JSON file.")
@options.as_json
@click.option("--nonnegative", is_flag=True, help="Allow no weight below zero.")
@click.option("--fix", "fixed", help="Fix one weight. May be repeated.", **_WEIGHTS)
@click.option("--rule", "rules", multiple=True, help="Such as 'a >= 2 * b'. May be repeated.")
@click.option(
    "--today",
    multiple=True,
    callback=_today,
    metavar="FILE|model|NAME=VALUE",
    help="The weights in use, as the prior: in a table or fit, the models' own, or one by one.",
)
@click.option(
    "--nearest", is_flag=True, help="Of the weights that fit, take those nearest today's."
)
@click.option("--within", help="The plans were this close to optimal, such as 2%.", **options.SHARE)
@click.option(
    "--holdout",
    is_flag=False,
    flag_value="20%",
    help="Score on unseen cases [20%].",
    **options.SHARE,
)
@click.option("--latest", is_flag=True, help="Hold out the latest cases, not random ones.")
@click.option("--conflict", is_flag=True, help="Name cases that cannot all be optimal.")
@click.option("--importance", is_flag=True, help="Say which features explain the decisions.")
@click.option(
    "--method",
    metavar="M",
    help="logit, suboptimality, max-margin, or one of the paper's, such as psgd [auto].",
)
@click.option(
    "--max-iterations", type=click.IntRange(min=1), metavar="T", help="For the paper's [1000]."
)
@options.workers
@options.time_limit
@options.solve_limit
@options.solver
@options.seed
@click.option(
    "--resume",
    is_flag=False,
    flag_value="",
    metavar="[FIT]",
    help="Start from a saved fit, or from what a killed run left [that of --out].",
)
@click.option("--scheduler", "client", metavar="ADDRESS", help="Solve on this Dask cluster.")
@options.no_saved_options
@study_options
def fit(
    out: Path | None,
    resume: str | None,
    as_json: bool,
    conflict: bool,
    importance: bool,
    **settings: Any,
) -> None:
    """Learn weights from past decisions.

    STUDY is a table of choices or trips, or a folder in which each case is a model, NAME.lp or
    NAME.mps, beside the decision taken, NAME.sol. Ctrl-C gives the best weights so far.
    """
    start, draft = fit_to_resume(resume, out), checkpoint_of(out)
    saved = None if start is None else ov.load(start)
    if out is not None:
        today = settings["today"]
        # A saved fit may be renewed in place, but a table of weights must not be lost.
        tables = [Path(today)] if isinstance(today, str) and not today.endswith(".json") else []
        check_destination(out, [*input_files(settings, saved), *tables])
    if saved is not None and not settings["no_saved_options"]:
        settings |= _as_asked_before(saved, settings)
    allowed = ["nonnegative" if settings.pop("nonnegative") else "any", *settings.pop("rules")]
    settings["method"] = settings["method"] or "auto"
    cases = read_cases(settings, saved)
    with progress_bar("Fitting") as progress:
        result = ov.fit(
            cases, allowed, progress=progress, start=saved, checkpoint=draft, **settings
        )
    more = {}
    try:
        if conflict:
            with progress_bar("Seeking a conflict"):
                result.find_conflict()
        if importance:
            more["importance"] = result.importance()
    except ov.InputError as error:
        say(str(error))
    finally:
        # Whatever becomes of those, the fit is not lost.
        result.record = replace(result.record, seconds=ov.Budget.starting_now().elapsed)
        show(result, as_json, save_to=out, more=more)
        if draft is not None:
            with suppress(OSError):  # another fit with the same --out may have removed it
                draft.unlink()


def _as_asked_before(saved: ov.Fit, settings: dict[str, Any]) -> dict[str, Any]:
    """Return what a saved fit asked of the weights, where the options do not ask otherwise."""
    asked = {name: value for name, value in vars(saved.reading.asked).items() if is_given(value)}
    if asked["method"] == "auto":
        del asked["method"]
    replaced = ("nearest", "within") if settings["method"] else ()
    kept = {k: v for k, v in asked.items() if not is_given(settings[k]) and k not in replaced}
    say_saved({_FLAGS.get(name, name): value for name, value in kept.items()})
    return kept
