"""The `bagstudy` command. It launches the workflow, or scores a table with a saved model."""

import argparse
import json
import os
import re
import sys
from importlib.metadata import version
from pathlib import Path

from platformdirs import site_config_path, user_config_path

from bagstudy.errors import StudyError
from bagstudy.home import HOME

PROFILES = HOME / "workflow/profiles"
PROFILE_FILE = re.compile(r"(profile|config)(\.v\d+\+)?\.yaml")


def main() -> None:
    parser = argparse.ArgumentParser(prog="bagstudy", description="Does bagging help, and how sure is that?")
    parser.add_argument("--version", action="version", version=f"bagstudy {version('bagstudy')}")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser(
        "run",
        help="run studies in the current folder",
        usage="bagstudy run [STUDY.yaml ...] [--cores N] [--profile slurm|generic] [Snakemake's options]",
        description="Runs the study files, by default the two documents'. Other options go to Snakemake.",
        allow_abbrev=False,
    )
    init = commands.add_parser("init", help="write a study file to start from")
    init.add_argument("path", nargs="?", metavar="FILE", help="by default study.yaml, or NAME.yaml")
    kind = init.add_mutually_exclusive_group()
    kind.add_argument(
        "--data", action="store_true", help="a study of a table, with a made-up portfolio beside it"
    )
    kind.add_argument("--example", metavar="NAME", help="friedman, vote, forest or tariff")
    commands.add_parser("schema", help="print the JSON Schema of study files")
    _add_predict(
        commands.add_parser("predict", help="score a table with a study's model", allow_abbrev=False)
    )
    arguments, others = parser.parse_known_args()
    if arguments.command == "run":
        command = [sys.executable, "-P", "-m", "snakemake", *snakemake_arguments(others)]
        os.execv(sys.executable, command)
    if others:
        parser.error(f"unrecognized arguments: {' '.join(others)}")
    if arguments.command == "predict":
        _predict(arguments)
    elif arguments.command == "schema":
        from bagstudy.study.editors import json_schema

        print(json.dumps(json_schema(), indent=2, ensure_ascii=False))
    else:
        from bagstudy.starter import write_example

        example = arguments.example or ("portfolio" if arguments.data else "scenario")
        name = (arguments.example or "study") if arguments.path is None else arguments.path
        try:
            sys.stdout.buffer.write(os.fsencode(write_example(example, name) + "\n"))
        except (StudyError, OSError) as error:
            sys.exit(f"Error: {error}")


def _add_predict(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL", help="a study's model.bag")
    add("table", type=Path, metavar="TABLE", help="a CSV (also .gz), Parquet or xlsx file")
    add("--output", "-o", type=Path, required=True, metavar="FILE", help="a .csv, .parquet or .xlsx file")
    add("--keep", nargs="+", action="extend", default=[], metavar="COLUMN", help="columns to copy to it")
    add("--decimal", choices=[".", ","], metavar="MARK", help=". or , where the table leaves it in doubt")
    add("--encoding", help="of a CSV file; by default utf-8, or else the study's")
    add("--sheet", help="of an xlsx file; by default the study's, or else the first with the model's columns")
    add("--missing", nargs="+", action="extend", default=[], metavar="VALUE", help="more that mean missing")


def _predict(given: argparse.Namespace) -> None:
    from bagstudy.pipeline.predict_command import predict
    from bagstudy.scoring.new_rows import Dialect

    dialect = Dialect(given.decimal, given.encoding, given.sheet, given.missing)
    try:
        report = predict(given.model, given.table, given.output, given.keep, dialect)
    except (StudyError, OSError) as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit("Interrupted. Nothing was written.")
    sys.stdout.buffer.write(os.fsencode(report + "\n"))


def snakemake_arguments(given: list[str]) -> list[str]:
    """Study files are the words before the first option, and later YAML files that are no option's value."""
    studies: list[str] = []
    options: list[str] = []
    for word in given:
        follows_file_option = bool(options) and any(part in options[-1] for part in ("configfile", "profile"))
        is_yaml = word.lower().endswith((".yaml", ".yml")) and "=" not in word and not follows_file_option
        if not word.startswith("-") and (not options or is_yaml):
            studies.append(word)
        else:
            options += word.split("=", 1) if word.startswith(("--profile=", "--config=")) else [word]
    for at, word in enumerate(options[:-1]):
        if word == "--profile" and options[at + 1] in ("slurm", "generic"):
            options[at + 1] = str(profile_folder(options[at + 1]))
    if not any(word.startswith(("--cores", "-c", "--jobs", "-j", "--profile")) for word in options):
        options += ["--cores", "all"]
    if studies:
        if not {"--config", "-C"} & set(options):
            options.append("--config")
        last = max(at for at, word in enumerate(options) if word in ("--config", "-C"))
        options.insert(last + 1, f"studies={json.dumps(studies, ensure_ascii=False)}")
    # Snakemake would take any `default` or `profiles/default` in the current folder for our own.
    # A --workflow-profile among the options comes later, and so wins.
    ours = ["--snakefile", HOME / "Snakefile", "--workflow-profile", HOME / "profiles/default/config.yaml"]
    return [*map(str, ours), *options]


def profile_folder(name: str) -> Path:
    """The user's or the site's profile of this name, in the places where Snakemake looks, or else ours."""
    for place in (Path(), user_config_path("snakemake"), site_config_path("snakemake")):
        if any(PROFILE_FILE.fullmatch(file.name) for file in (place / name).glob("*.yaml")):
            return place / name
    return PROFILES / name
