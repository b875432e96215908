"""YAML as people mean it: `yes` is a word, 1e5 and 100_000 are numbers, and a key stands once."""

import re
from typing import Any, ClassVar

import yaml

from bagstudy.errors import StudyError

_DIGITS = r"(0|[1-9][0-9]*(_[0-9]+)*)"
_SCALARS = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": rf"[-+]?{_DIGITS}",
    "float": rf"[-+]?({_DIGITS}(\.[0-9_]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?",
    "merge": r"<<",
}


class _Loader(yaml.SafeLoader):
    yaml_implicit_resolvers: ClassVar = {  # type: ignore[misc]
        None: [(f"tag:yaml.org,2002:{tag}", re.compile(f"^({form})$")) for tag, form in _SCALARS.items()]
    }

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        lines: dict[str, int] = {}
        for key, _ in node.value:
            name, line = str(key.value), key.start_mark.line + 1
            if name in lines:
                raise StudyError(
                    f"line {line}: the key {name!r} is repeated from line {lines[name]}; keep one."
                )
            lines[name] = line
        return node


def parse(content: bytes) -> Any:
    try:
        return yaml.load(content, _Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise StudyError(
            f"line {line}: this is not valid YAML ({error.problem}). Use plain spaces, not tabs or no-break "
            "ones, close each bracket, and put straight quotes around text that holds ': ' or starts "
            "with a quote."
        ) from None
    except yaml.YAMLError as error:
        raise StudyError(
            f"this is not UTF-8 text ({str(error).splitlines()[0]}); save it as UTF-8."
        ) from None
