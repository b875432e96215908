"""A name in the source means one thing."""

import ast
import re
from collections import defaultdict

from bagstudy.home import PACKAGE

MODULES = sorted(PACKAGE.rglob("*.py"))


def repeated(named):
    places = defaultdict(list)
    for name, path in named:
        places[name].append(str(path.relative_to(PACKAGE)))
    assert len(places) > 100
    return {name: paths for name, paths in places.items() if len(paths) > 1}


def test_no_two_modules_or_packages_share_a_name():
    assert (
        repeated((path.parent.name if path.stem == "__init__" else path.stem, path) for path in MODULES) == {}
    )


def test_no_two_public_classes_or_types_share_a_name():
    def types(path):
        for node in ast.parse(path.read_bytes()).body:
            targets = node.targets if isinstance(node, ast.Assign) else []
            names = [node.name] if isinstance(node, ast.ClassDef) else map(ast.unparse, targets)
            yield from filter(re.compile(r"[A-Z][a-z]\w*").fullmatch, names)

    assert repeated((name, path) for path in MODULES for name in types(path)) == {}
