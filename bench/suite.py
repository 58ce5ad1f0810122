"""All the spatial questions, and the options that choose among them and say where their data is."""

import argparse
from pathlib import Path

from questions import FIRST_QUESTIONS, QUESTIONS, Question
from questions_survey import GRID_QUESTIONS, LON_LAT_QUESTIONS

GROUPS = {"sixteen": QUESTIONS + FIRST_QUESTIONS, "grid": GRID_QUESTIONS, "lonlat": LON_LAT_QUESTIONS}
EVERY = [q for group in GROUPS.values() for q in group]


def add_options(parser: argparse.ArgumentParser) -> None:
    names = [*GROUPS, *(q.name for q in EVERY)]
    parser.add_argument("--only", nargs="+", choices=names, metavar="NAME", help=", ".join(names))
    parser.add_argument("--scale", type=float, default=1, help="1 is 6 million trips and 3 million sites")
    parser.add_argument("--data", type=Path, help="a folder that keeps the generated data between runs")


def chosen(names: list[str] | None) -> list[Question]:
    return [q for group, some in GROUPS.items() for q in some if not names or group in names or q.name in names]


def data_folder(root: Path, scale: float) -> Path:
    """The data at a scale, which is written if it is not there."""
    folder = root.resolve() / f"scale-{scale:g}"
    if not (folder / "about").exists():
        # GeoPandas is slow to import, and a run on kept data does without it.
        import survey
        import trips

        folder.mkdir(parents=True, exist_ok=True)
        (folder / "about").write_text(f"{survey.write(folder, scale)}; {trips.write(folder, scale)}")
    return folder
