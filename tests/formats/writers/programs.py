"""A specimen as each command-line solver writes it, after reading it from an MPS file."""

import subprocess
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory


def _as_mps(specimen):
    """Return free MPS with no sense, and with every bound spelt out."""
    lines = ["NAME specimen FREE", "ROWS", " N cost"]
    lines += [f" {'G' if r.lower > -inf else 'L'} {r.name}" for r in specimen.rows]
    lines.append("COLUMNS")
    for place, v in enumerate(specimen.variables):
        lines += [" m 'MARKER' 'INTORG'"] * v.integer + [f" {v.name} cost {v.cost}"]
        lines += [f" {v.name} {r.name} {r.terms[place]}" for r in specimen.rows if place in r.terms]
        lines += [" m 'MARKER' 'INTEND'"] * v.integer
    lines.append("RHS")
    lines += [
        f" rhs {r.name} {r.lower if r.lower > -inf else min(r.upper, 1e30)}" for r in specimen.rows
    ]
    lines.append("RANGES")
    lines += [
        f" rng {r.name} {r.upper - r.lower}" for r in specimen.rows if r.upper - r.lower < inf
    ]
    lines.append("BOUNDS")
    for v in specimen.variables:
        lines.append(f" MI bnd {v.name}" if v.lower == -inf else f" LO bnd {v.name} {v.lower}")
        lines.append(f" PL bnd {v.name}" if v.upper == inf else f" UP bnd {v.name} {v.upper}")
    return "\n".join([*lines, "ENDATA\n"])


def _run(specimen, folder, *commands):
    with TemporaryDirectory() as scratch:
        (source := Path(scratch, "source.mps")).write_text(_as_mps(specimen), "utf-8")
        for command in commands:
            line = command.format(source=source)
            subprocess.run(line, shell=True, cwd=folder, check=True, capture_output=True)


def cbc(specimen, folder):
    start = f"cbc {{source}} -presolve off {'max' if specimen.maximise else 'min'}"
    _run(
        specimen,
        folder,
        f"{start} export a.lp export a.mps solve solu a.sol printing all solu rows.sol",
    )


def glpk(specimen, folder):
    start = f"glpsol --freemps {{source}} --{'max' if specimen.maximise else 'min'}"
    _run(
        specimen,
        folder,
        f"{start} --wlp a.lp --wfreemps a.mps --wmps fixed.mps -o a.sol -w raw.sol",
    )


def lp_solve(specimen, folder):
    start = f"lp_solve -fmps {{source}} -{'max' if specimen.maximise else 'min'}"
    _run(
        specimen,
        folder,
        f"{start} -wlp a.lp -wfmps a.mps -wmps fixed.mps -S3 > a.sol",
        f"{start} -S4 > long.sol",
    )
