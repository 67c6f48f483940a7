"""Solution files that are structured documents: CPLEX's XML and Gurobi's JSON."""

import json
from pathlib import Path
from xml.etree import ElementTree

from obverse.core.errors import InputError
from obverse.formats.files import LineError
from obverse.formats.solutions.entries import Listing, add_value, check_status, no_decision

_GUROBI_FAILURES = {"3": "infeasible", "4": "infeasible or unbounded", "5": "unbounded"}
_CPLEX_LEVELS_WITHOUT_ZEROS = ("3", "4")


def parse(path: Path, text: str) -> Listing:
    try:
        return _cplex(text) if text.lstrip().startswith("<") else _gurobi(text)
    except ElementTree.ParseError as error:
        raise InputError(f"{path}: the XML is damaged or cut short ({error}).") from None
    except json.JSONDecodeError as error:
        cause = f"the JSON is damaged or cut short ({error.msg})."
        raise LineError(path, error.lineno, cause) from None
    except RecursionError:
        raise InputError(f"{path}: is nested too deeply to be a solution file.") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _cplex(text: str) -> Listing:
    if "<!DOCTYPE" in text:
        raise InputError("a CPLEX solution has no DOCTYPE, and this XML has one.")
    solutions = list(ElementTree.fromstring(text.lstrip()).iter("CPLEXSolution"))
    if len(solutions) != 1:
        raise InputError(f"the XML must hold one CPLEXSolution, not {len(solutions)}.")
    header = next((element.attrib for element in solutions[0].iter("header")), {})
    check_status(header.get("solutionStatusString", ""))
    if header.get("primalFeasible") == "0":
        raise no_decision('primalFeasible="0"')
    values: dict[str, float] = {}
    for variable in solutions[0].iter("variable"):
        if "name" not in variable.attrib:
            raise InputError("a variable has no name.")
        add_value(values, variable.attrib["name"], variable.get("value", ""))
    return values, header.get("writeLevel") in _CPLEX_LEVELS_WITHOUT_ZEROS


def _gurobi(text: str) -> Listing:
    # Numbers stay text, which is also how older versions write them.
    document = json.loads(text, parse_float=str, parse_int=str, parse_constant=str)
    info, variables = document.get("SolutionInfo"), document.get("Vars", [])
    if not isinstance(info, dict) or not isinstance(variables, list):
        raise InputError("the JSON is not a Gurobi solution, which has SolutionInfo and Vars.")
    check_status(_GUROBI_FAILURES.get(str(info.get("Status")), ""))
    if info.get("SolCount") == "0":
        raise no_decision("SolCount: 0")
    if "Vars" not in document:
        raise InputError("the JSON has no Vars. Write it with the parameter JSONSolDetail=1.")
    values: dict[str, float] = {}
    for variable in variables:
        if not isinstance(variable, dict) or not isinstance(variable.get("VarName"), str):
            raise InputError("an entry of Vars has no VarName. Write a .sol file instead.")
        add_value(values, variable["VarName"], str(variable.get("X", "")))
    return values, True
