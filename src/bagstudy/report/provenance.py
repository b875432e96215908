"""What made a report."""

import json
import platform
import shutil
import subprocess
from importlib import metadata

from bagstudy.home import HOME

PACKAGES = (
    "bagstudy",
    "snakemake",
    "numpy",
    "numba",
    "scipy",
    "scikit-learn",
    "polars",
    "altair",
    "vl-convert-python",
)


def versions() -> dict[str, str]:
    return {"Python": platform.python_version()} | {name: metadata.version(name) for name in PACKAGES}


def commit() -> str | None:
    """Of the checkout, or of the repository that pip installed from."""
    if (HOME / ".git").exists() and shutil.which("git"):
        command = [
            "git",
            "-C",
            str(HOME),
            "describe",
            "--always",
            "--abbrev=40",
            "--exclude=*",
            "--dirty= with local changes",
        ]
        return subprocess.run(command, capture_output=True, text=True).stdout.strip() or None
    origin = json.loads(metadata.distribution("bagstudy").read_text("direct_url.json") or "{}")
    return origin.get("vcs_info", {}).get("commit_id")
