"""The step that copies the run's figures to where users look for them."""

from bagstudy import storage
from bagstudy.pipeline import layout, ownership, specs


def collect_figures(key: str) -> None:
    """The folder may hold a user's own files. They stay, even where a figure has the same name."""
    for path in layout.FIGURES.glob("[!.]*"):
        ownership.withdraw(path)
    for study in specs.read(key):
        for path in sorted(layout.figures(study).glob("[!.]*")):
            if not ownership.is_foreign(layout.FIGURES / path.name):
                ownership.publish(layout.FIGURES / path.name, path.read_bytes())
    ownership.FIGURE_LIST.unlink(missing_ok=True)
    storage.write_bytes(layout.FIGURES_DONE, b"")
