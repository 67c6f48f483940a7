"""Run the suites, print their tables, and say which targets are met."""

from importlib import import_module
from pathlib import Path

import click

from benchmarks.report import Options

SUITES = (
    "milp",
    "large",
    "structured",
    "routes",
    "scale",
    "workers",
    "commands",
    "graver",
    "big_plans",
    "noisy",
    "intervals",
    "trips",
    "rosters",
    "dispatch",
    "logit",
    "descent",
    "insight",
    "mcmc",
    "page",
    "tools",
    "exchange",
    "games",
    "unit_jobs",
    "online",
    "bandits",
    "gittins",
)


@click.command()
@click.argument("suites", nargs=-1, type=click.Choice(SUITES))
@click.option("--data", type=Path, default="../shared/data", help="Folder of public instances.")
@click.option("--seeds", default=3, help="How many seeds to run.")
@click.option("--first-seed", default=100, help="Seeds below 100 were used in tuning.")
@click.option("--only", default="", help="Run only the rows whose name contains this.")
def main(suites: tuple[str, ...], data: Path, seeds: int, first_seed: int, only: str) -> None:
    """Run the named SUITES, or all of them. The exit status is 1 if a target is missed."""
    if not data.is_dir():
        click.echo(f"{data} is missing, so the rows on public instances are left out.", err=True)
    options = Options(data, range(first_seed, first_seed + seeds), only)
    modules = [import_module(f"benchmarks.{suite}") for suite in suites or SUITES]
    targets = [target for module in modules for target in module.run(options)]
    print("", *targets, sep="\n")
    raise SystemExit(not all(target.met for target in targets))


if __name__ == "__main__":
    main()
