"""When two spellings are one level, or one column name."""

import unicodedata

_INVISIBLE = "\x00\u200b\ufeff"
PADDING = " \t\r\n\u00a0\u2007\u2009\u202f\u3000" + _INVISIBLE
_TO_SPACES = str.maketrans(dict.fromkeys(_INVISIBLE, " "))


def tidy(text: str) -> str:
    """In Unicode NFC, without padding, and with one space for each run of white space."""
    return " ".join(unicodedata.normalize("NFC", text).translate(_TO_SPACES).split())


def level_key(text: str) -> str:
    """Equal for spellings that differ only by Unicode form, white space or letter case."""
    if text.isascii() and text.isprintable():  # the same, faster
        return " ".join(text.lower().split())
    return unicodedata.normalize("NFC", tidy(text).casefold())


def folded(level: str) -> str:
    """As `level_key`, and equal for yes and true, and for no and false."""
    key = level_key(level)
    return {"true": "yes", "false": "no"}.get(key, key)
