"""The `bagstudy` command. It launches the workflow, or scores a table with a saved model."""

import argparse
import codecs
import gc
import io
import json
import os
import re
import sys
from contextlib import redirect_stderr
from importlib.metadata import version
from pathlib import Path
from typing import NoReturn

from platformdirs import site_config_path, user_config_path

from bagstudy.errors import StudyError
from bagstudy.home import HOME
from bagstudy.pipeline import job_launch, terminal

PROFILES = HOME / "workflow/profiles"
PROFILE_FILE = re.compile(r"(profile|config)(\.v\d+\+)?\.yaml")


def main() -> None:
    parser = argparse.ArgumentParser(prog="bagstudy", description="Does bagging help, and how sure is that?")
    parser.add_argument("--version", action="version", version=f"bagstudy {version('bagstudy')}")
    commands = parser.add_subparsers(dest="command", required=True)
    run = commands.add_parser(
        "run",
        help="run studies in the current folder",
        usage="bagstudy run [STUDY.yaml ...] [--cores N] [--profile slurm|generic] [--verbose] [OPTION ...]",
        description="Runs the study files, by default the two documents'. Other options go to Snakemake.",
        allow_abbrev=False,
    )
    run.add_argument("--verbose", action="store_true", help="show Snakemake's log, and no progress bar")
    _add_init(
        commands.add_parser(
            "init",
            help="write a study file to start from",
            usage="bagstudy init [FILE]\n"
            "       bagstudy init --example NAME [FILE]\n"
            "       bagstudy init --data [FILE]\n"
            "       bagstudy init --data TABLE [FILE] [--response COLUMN] [--exposure COLUMN] [OPTION ...]",
            description="Writes a commented study file, and replaces nothing. FILE is the name to give it.",
        )
    )
    commands.add_parser("schema", help="print the JSON Schema of study files")
    _add_predict(
        commands.add_parser("predict", help="score a table with a study's model", allow_abbrev=False)
    )
    arguments, others = parser.parse_known_args()
    if arguments.command == "run":
        try:
            _run(others, arguments.verbose)
        except KeyboardInterrupt:
            sys.exit(terminal.STOPPED)
    if arguments.command == "init" and not any(word.startswith("-") for word in others):
        arguments.names += others  # those that stand after an option
    elif others:
        parser.error(f"unrecognized arguments: {' '.join(others)}")
    if arguments.command == "predict":
        _predict(arguments)
    elif arguments.command == "schema":
        from bagstudy.study.editors import json_schema

        print(json.dumps(json_schema(), indent=2, ensure_ascii=False))
    else:
        _init(arguments)


def _add_init(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", help=argparse.SUPPRESS)
    kind = parser.add_mutually_exclusive_group().add_argument
    kind("--example", metavar="NAME", help="one of the examples friedman, vote, forest and tariff")
    kind("--data", action="store_true", help="a study of your TABLE, or without one of a made-up portfolio")
    add = parser.add_argument_group(
        "for a TABLE, which is a CSV (also .gz), Parquet or xlsx file"
    ).add_argument
    add("--response", metavar="COLUMN", help="the column to predict; by default it is guessed")
    add("--exposure", metavar="COLUMN", help="the column of exposures; by default it is guessed")
    add("--decimal", choices=[".", ","], metavar="MARK", help=". or , where the table leaves it in doubt")
    add("--encoding", type=_encoding, help="of a CSV file; by default utf-8")
    add("--sheet", help="of an xlsx file; by default the largest")


def _encoding(name: str) -> str:
    try:
        "a".encode(name)
    except LookupError:
        raise argparse.ArgumentTypeError(f"{name!r} is no text encoding. Try cp1252 or utf-16.") from None
    return codecs.lookup(name).name


def _init(given: argparse.Namespace) -> None:
    from bagstudy import starter

    names = given.names
    dialect = {key: value for key in ("decimal", "encoding", "sheet") if (value := getattr(given, key))}
    table = Path(names.pop(0)) if given.data and names and starter.is_table(names[0]) else None
    if len(names) > 1 or (not table and (dialect or given.response or given.exposure)):
        sys.exit(
            "Error: init takes one FILE, and a TABLE and its options after --data. See bagstudy init -h."
        )
    name = names[0] if names else None
    try:
        if table:
            said = starter.write_for_table(table, name, given.response, given.exposure, **dialect)
        else:
            example = given.example or ("portfolio" if given.data else "scenario")
            said = starter.write_example(example, (given.example or "study") if name is None else name)
    except (StudyError, OSError) as error:
        sys.exit(f"Error: {terminal.printable(str(error))}")
    sys.stdout.buffer.write(os.fsencode(terminal.printable(said) + "\n"))


def _run(given: list[str], verbose: bool) -> NoReturn:
    gc.set_threshold(100_000)  # Snakemake's imports make many objects, and next to no cycles
    job_launch.start_early()
    from snakemake import cli as snakemake
    from snakemake.exceptions import print_exception

    sys.argv = ["snakemake", *snakemake_arguments(given)]
    said = io.StringIO()
    try:
        try:
            with redirect_stderr(said):
                parser, options = snakemake.parse_args(sys.argv[1:])
        except SystemExit:
            print(said.getvalue(), end="", file=sys.stderr)
            raise
        if verbose or options.dryrun or options.printshellcmds or {"--quiet", "-q"} & set(given):
            print(said.getvalue(), end="", file=sys.stderr)  # which profiles are in use
        else:
            os.environ[terminal.BRIEF] = "1"
            options.quiet = ["host", "reason"]  # a site's choice might hold back the events of the bar
        succeeded = snakemake.args_to_api(options, parser)
    except Exception as error:
        print_exception(error)
        succeeded = False
    gc.freeze()  # or Python would search all objects for cycles as it ends
    sys.exit(not succeeded)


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
