"""The names of figures, which serve as file names and as the report's anchors."""

import hashlib
import re


def figure_name(*parts: object) -> str:
    return "-".join(_safe(str(part)) for part in parts)


def _safe(text: str) -> str:
    plain = re.sub(r"[^a-z0-9_]+", "_", text.lower())[:40]
    return text if plain == text else f"{plain}_{hashlib.sha256(text.encode()).hexdigest()[:6]}"
