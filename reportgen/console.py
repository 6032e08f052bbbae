"""On a console that lacks a symbol, such as one in Windows-1252, print its plain equivalent."""

import codecs
import io
import sys
import unicodedata

_HANDLER = "reportgen.plain"
_SYMBOLS = {
    **dict.fromkeys("−‐‑‒–—", "-"),
    **dict.fromkeys("‘’′", "'"),
    **dict.fromkeys("“”″", '"'),
    **dict.fromkeys("·•", "*"),
    "≥": ">=",
    "≤": "<=",
    "≠": "!=",
    "≈": "~",
    "±": "+/-",
    "×": "x",
    "÷": "/",
    "⁄": "/",
    "→": "->",
    "←": "<-",
    "∞": "Inf",
    "√": "sqrt",
    "λ": "lambda",  # Unicode spells it lamda
}


def use_plain_equivalents() -> None:
    codecs.register_error(_HANDLER, _replaced)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=_HANDLER)


def _replaced(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    return "".join(map(_plain, error.object[error.start : error.end])), error.end


def _plain(character: str) -> str:
    """In ASCII. What has no equivalent is shown by its code, so that two names never print alike."""
    if character in _SYMBOLS:
        return _SYMBOLS[character]
    if unicodedata.combining(character):
        return ""
    parts = unicodedata.normalize("NFKD", character)
    if parts != character:
        is_raised = unicodedata.decomposition(character).startswith("<super>")
        plain = "".join(map(_plain, parts))
        return f"^{plain}" if is_raised else plain
    name = unicodedata.name(character, "")
    if name.startswith("GREEK"):
        letter = name.split()[-1]
        return letter.capitalize() if character.isupper() else letter.lower()
    return character.encode("ascii", "backslashreplace").decode()
