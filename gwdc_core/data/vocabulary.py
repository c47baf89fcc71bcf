"""What a column's name says about its role."""

import re
from functools import lru_cache

_LABEL = "label|class|target|category|group|cluster|type|klasse|classe|clase|etiqueta|kategorie"
_ID = "id|uid|uuid|key|series|name|subject|instance|case|item|entity|patient|customer|serial"
_TIME = (
    "time|timestamp|datetime|date|timepoint|timestep|step|period|frame|epoch|year|quarter|month|"
    "week|day|hour|minute|second|zeit|zeitstempel|datum|fecha|hora|temps|heure|tijd"
)
_PATTERNS = {
    "id": rf"(\w+ )*(id|uid|uuid)|id [a-z]+|({_ID}|meter|sensor|device|station|user)"
    r"s?( ?(id|no|nr|number|name|code))?",
    "label": rf"(true |ground truth )?({_LABEL})(s|es)?( ?(label|name|val|value|id))?|\w+ (label|class)",
    "time": rf"({_TIME})s?( ?(time|stamp|step|point|index|idx|utc|local|s|ms|sec|seconds|min|h))?"
    r"|t|ts|ds|(\w+ )+(time|date|timestamp)",
    "index": r"|unnamed 0( \d+)?|index|idx|row|row (no|number)|no|nr|level 0|sample( no| number)?",
}


@lru_cache(maxsize=4096)
def role_of(name: str) -> str | None:
    """One of "label", "time", "id" and "index", or None for any other name."""
    if len(name) > 60:
        return None
    name = re.sub(r"[(\[].*?[)\]]", " ", name.strip()) if name[:1].isalpha() else name
    words = " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()
    for role in ("label", "time", "id", "index"):
        if re.fullmatch(_PATTERNS[role], words):
            return role
    return None
