"""`model.bag`: a line with the format's version, a line of JSON, the trees' arrays, and their SHA-256.

Nothing is compressed or pickled, so reading it takes memory in proportion to its size, and runs no code.
"""

import hashlib
import math
import os
import re
from pathlib import Path

import numpy as np
from pydantic import NonNegativeInt, ValidationError

from bagstudy.errors import StudyError
from bagstudy.result_tables import FORMAT_VERSION
from bagstudy.scoring.description import Description
from bagstudy.scoring.saved_model import SavedModel
from bagstudy.study.values import Section
from bagstudy.tree.forest import CATEGORY, FLAG_BITS, Forest

_START = b"bagstudy model, format "
_TYPES = ("<i8", "<u4", "<u4", "<f8", "u1", "<i8")  # of a forest's arrays
_DIGEST = hashlib.sha256().digest_size


class _Contents(Section):
    model: Description
    trees: NonNegativeInt
    nodes: NonNegativeInt
    subsets: NonNegativeInt

    @property
    def shapes(self) -> list[tuple[int, ...]]:
        levels = self.model.encoding.level_counts
        width = int(levels.max()) // 8 + 1 if levels.any() else 0
        return [(self.trees + 1,), *[(self.nodes,)] * 3, (self.subsets, width), levels.shape]


def dumps(model: SavedModel) -> bytes:
    forest = model.forest
    contents = _Contents(
        model=model.description, trees=forest.trees, nodes=len(forest.child), subsets=len(forest.subsets)
    )
    lines = b"%s%d\n%s\n" % (_START, FORMAT_VERSION, contents.model_dump_json().encode())
    body = b"".join([lines, *(np.asarray(a, kind).tobytes() for a, kind in zip(forest, _TYPES, strict=True))])
    return body + hashlib.sha256(body).digest()


def load(path: str | os.PathLike[str]) -> SavedModel:
    """The model that a study saved as `model.bag`. Any other file raises a `StudyError`."""
    with Path(path).open("rb") as file:
        version = re.fullmatch(_START + rb"(\d+)\r?\n", file.readline(64))
        if not version:
            raise StudyError(
                f"{path} is not a bagstudy model, or its start is damaged. A study of a table saves its "
                "model as results/<study>/model.bag."
            )
        if int(version[1]) > FORMAT_VERSION:
            raise StudyError(
                f"{path} has format {int(version[1])}, from a newer bagstudy; this one reads format "
                f"{FORMAT_VERSION}. Upgrade bagstudy."
            )
        file.seek(0)
        content = file.read()
    try:
        return _parsed(content)
    except ValidationError as error:
        first = error.errors()[0]
        fault = f"{'.'.join(map(str, first['loc'])) or 'its description'}: {first['msg']}"
    except (ValueError, StudyError) as error:
        fault = str(error)
    raise StudyError(f"{path} is damaged ({fault[:200]}). Copy it again, or delete it and rerun its study.")


def _parsed(content: bytes) -> SavedModel:
    body = memoryview(content)[:-_DIGEST]
    if hashlib.sha256(body).digest() != content[-_DIGEST:]:
        raise ValueError("it was cut short or changed, so its checksum does not match")
    start = content.index(b"\n") + 1
    at = content.index(b"\n", start) + 1
    contents = _Contents.model_validate_json(content[start:at], strict=True)
    layout = list(zip(contents.shapes, map(np.dtype, _TYPES), strict=True))
    if at + sum(math.prod(shape) * kind.itemsize for shape, kind in layout) != len(body):
        raise ValueError("its arrays do not have the stated sizes")
    arrays = []
    for shape, kind in layout:
        arrays.append(np.ndarray(shape, kind, body, at).copy())  # the copy is aligned
        at += arrays[-1].nbytes
    forest = Forest._make(arrays)
    _check_trees(forest, contents.model.encoding.level_counts)
    return SavedModel(contents.model, forest)


def _check_trees(forest: Forest, levels: np.ndarray) -> None:
    """Compiled code trusts every index. Children come after their parent, so each path ends in a leaf."""
    starts = forest.starts
    if not forest.trees or starts[0] or starts[-1] != len(forest.child) or (starts[1:] <= starts[:-1]).any():
        raise ValueError("its trees do not follow one another")
    if not np.array_equal(forest.levels, levels):
        raise ValueError("its trees have other levels than its features")
    for member in map(forest.member, range(forest.trees)):
        splits = np.flatnonzero(member.child)
        child, test, number = member.child[splits], member.test[splits], member.number[splits]
        if ((child <= splits) | (child >= len(member.child) - 1)).any():
            raise ValueError("a node has a child outside its tree, or before itself")
        if not np.array_equal(np.sort(child), np.arange(1, len(member.child), 2)):
            raise ValueError("a node has no parent, or several")
        features, is_category = test >> FLAG_BITS, test & CATEGORY > 0
        if (features >= len(levels)).any() or (is_category != (levels[features] > 0)).any():
            raise ValueError("a split has a feature that the model lacks")
        if not ((number >= 0) & (number < len(forest.subsets)))[is_category].all():
            raise ValueError("a split has a set of levels that the model lacks")
        if np.isnan(number).any() or not np.isfinite(member.number[member.child == 0]).all():
            raise ValueError("a node holds no number")
