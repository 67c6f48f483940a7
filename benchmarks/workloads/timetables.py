"""Course timetables from track 3 of the International Timetabling Competition 2007.

The instances are by Di Gaspero, McCollum and Schaerf. A folder holds each `NAME.ctt` beside a
timetable `NAME.ctt.sol`, as in `datasets/` and `results/races/` of Docheinstein/itc2007-cct.
"""

from collections import defaultdict
from itertools import product
from pathlib import Path

import numpy as np

import obverse as ov
from examples.hospital.builder import Builder, Terms, total

FEATURES = ("seats_short", "days_short", "lone_lectures", "extra_rooms")
TRUE = np.array([1.0, 5.0, 2.0, 1.0])


def cases(folder: str | Path) -> list[ov.Observation]:
    paths = sorted(Path(folder).glob("*.ctt"))
    if not paths:
        raise ov.InputError(f"{folder}: there are no .ctt files.")
    return [Term(path).observe(path.with_suffix(".ctt.sol")) for path in paths]


class Term:
    """One variable for each course, room and period that is open to the course."""

    def __init__(self, path: Path) -> None:
        self.name = path.stem
        sections = _sections(path)
        header = dict(sections["HEADER"])
        self.days = range(int(header["Days:"]))
        self.hours = range(int(header["Periods_per_day:"]))
        self.periods = list(product(self.days, self.hours))
        self.seats = {room: int(seats) for room, seats in sections["ROOMS"]}
        self.closed = {(c, int(d), int(h)) for c, d, h in sections["UNAVAILABILITY_CONSTRAINTS"]}

        self._model = Builder(FEATURES)
        self.lectures: dict[tuple[str, int, int], dict[str, int]] = defaultdict(dict)
        self.day_used: dict[tuple[str, int], int] = {}
        self.room_used: dict[tuple[str, str], int] = {}
        teachers = defaultdict(list)
        for course, teacher, *numbers in sections["COURSES"]:
            self._add_course(course, *map(int, numbers))
            teachers[teacher].append(course)
        for teacher, courses in teachers.items():
            self._add_conflicts(f"teacher[{teacher}", courses)
        for curriculum, _, *courses in sections["CURRICULA"]:
            self._add_conflicts(f"curriculum[{curriculum}", courses)
            self._add_lone_lectures(curriculum, courses)
        occupants = defaultdict(list)
        for (_, day, hour), rooms in self.lectures.items():
            for room, column in rooms.items():
                occupants[f"room[{room},d{day},p{hour}]"].append(column)
        for name, columns in occupants.items():
            self._model.row(name, total(columns), upper=1)
        self.problem = self._model.milp()

    def observe(self, solution: Path) -> ov.Observation:
        ones = []
        for course, room, day, hour in map(str.split, solution.read_text().strip().splitlines()):
            ones.append(self.lectures[course, int(day), int(hour)][room])
            ones += [self.day_used[course, int(day)], self.room_used[course, room]]
        return ov.Observation(self.problem, self._model.complete(ones), self.name)

    def _taught(self, courses: list[str], periods: list[tuple[int, int]], sign: int = 1) -> Terms:
        rooms = (self.lectures.get((c, *period), {}) for c in courses for period in periods)
        return total((column for columns in rooms for column in columns.values()), sign)

    def _add_course(self, course: str, lectures: int, least_days: int, students: int) -> None:
        model, in_room = self._model, defaultdict(list)
        for (day, hour), (room, seats) in product(self.periods, self.seats.items()):
            if (course, day, hour) not in self.closed:
                column = model.binary(f"lecture[{course},d{day},p{hour},{room}]")
                self.lectures[course, day, hour][room] = column
                in_room[room].append(column)
                if students > seats:
                    model.charge("seats_short", column, students - seats)
        model.row(f"lectures[{course}]", self._taught([course], self.periods), lectures, lectures)

        for day in self.days:
            used = self.day_used[course, day] = model.binary(f"day_used[{course},d{day}]")
            taught = self._taught([course], [(day, hour) for hour in self.hours])
            model.row(f"uses_day[{course},d{day}]", taught | {used: -1}, lower=0)
        days = total(self.day_used[course, day] for day in self.days)
        model.at_least(f"days[{course}]", days, least_days, model.penalty("days_short", course))

        for room, columns in in_room.items():
            used = self.room_used[course, room] = model.binary(f"room_used[{course},{room}]")
            model.row(f"uses_room[{course},{room}]", total(columns) | {used: -lectures}, upper=0)
        rooms = total(self.room_used[course, room] for room in in_room)
        model.at_most(f"rooms[{course}]", rooms, 1, model.penalty("extra_rooms", course))

    def _add_conflicts(self, prefix: str, courses: list[str]) -> None:
        for day, hour in self.periods:
            if taught := self._taught(courses, [(day, hour)]):
                self._model.row(f"{prefix},d{day},p{hour}]", taught, upper=1)

    def _add_lone_lectures(self, curriculum: str, courses: list[str]) -> None:
        for day, hour in self.periods:
            at = f"{curriculum},d{day},p{hour}"
            beside = self._taught(courses, [(day, hour - 1), (day, hour + 1)], -1)
            alone = self._taught(courses, [(day, hour)]) | beside
            self._model.at_most(f"alone[{at}]", alone, 0, self._model.penalty("lone_lectures", at))


def _sections(path: Path) -> dict[str, list[list[str]]]:
    sections: dict[str, list[list[str]]] = defaultdict(list)
    title = "HEADER"
    for words in map(str.split, path.read_text().splitlines()):
        if len(words) == 1:
            title = words[0].rstrip(":")
        elif words:
            sections[title].append(words)
    return sections
