"""`a ^ b` as `POWER(a, b)`. It binds tighter than a sign or a product, and groups from the right."""

import re

_TOKEN = re.compile(r"""(?:'[^']*')+|(?:"[^"]*")+|--.*|(?:\d+\.?\d*|\.\d+)[eE][-+]?\d+|[\w.]+|\s+|.""")
_KEYWORDS = {"AND", "OR", "XOR", "NOT", "IN", "IS", "CASE", "WHEN", "THEN", "ELSE", "BETWEEN", "FROM", "FOR"}
_DEPTH = {"(": 1, "CASE": 1, ")": -1, "END": -1}


def as_calls(formula: str) -> str:
    """Raises a ValueError if a power lacks its base or its exponent."""
    tokens = _TOKEN.findall(formula)
    while "^" in tokens:
        at = len(tokens) - 1 - tokens[::-1].index("^")
        start, stop = _base(tokens, at), _exponent(tokens, at) + 1
        base, exponent = as_calls("".join(tokens[start:at])), "".join(tokens[at + 1 : stop])
        tokens[start:stop] = [f" POWER({base}, {exponent}) "]
    return "".join(tokens)


def _base(tokens: list[str], at: int) -> int:
    """Where the operand before this token starts."""
    start = _far_end(tokens, _beside(tokens, at, -1), -1)
    name = _beside(tokens, start, -1)
    return name if tokens[start] == "(" and name >= 0 and _is_operand(tokens[name]) else start


def _exponent(tokens: list[str], at: int) -> int:
    """Where the operand after this token ends. It may have a sign."""
    first = _beside(tokens, at, 1)
    if tokens[first : first + 1] in (["+"], ["-"]):
        return _exponent(tokens, first)
    end = _far_end(tokens, first, 1)
    bracket = _beside(tokens, end, 1)
    return _far_end(tokens, bracket, 1) if tokens[bracket : bracket + 1] == ["("] else end


def _beside(tokens: list[str], at: int, step: int) -> int:
    at += step
    while 0 <= at < len(tokens) and (tokens[at].isspace() or tokens[at].startswith("--")):
        at += step
    return at


def _far_end(tokens: list[str], near: int, step: int) -> int:
    """Of a number, a name, a pair of brackets, or a CASE and its END."""
    depth = 0
    for at in range(near, len(tokens) if step > 0 else -1, step):
        depth += step * _DEPTH.get(tokens[at].upper(), 0)
        if depth == 0 and (at != near or _is_operand(tokens[at])):
            return at
        if depth <= 0:
            break
    raise ValueError("^ needs a number, a name or brackets on both sides")


def _is_operand(token: str) -> bool:
    return bool(re.match(r'\s*[\w."]', token)) and token.upper() not in _KEYWORDS
