"""What the name of a column says about its part in the file."""

import re

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")
_NUMBER = r"(id|no|nr|num|number|code|key)"
_PERSON = r"(patient|pat|pt|subject|subj|usubj|participant|person|record|case|client|customer|borrower|loan|account)"

_CENSORING = re.compile(
    r"(is|un|not)?(cnsr|cens|censd|censor\w*|censur\w*|zensi\w+|zensur\w*)|\w{2,4}(cnsr|cens|censor)"
)
_SUBJECT_ID = re.compile(
    rf"({_PERSON}|medicalrecord|nhs|chart){_NUMBER}|id({_PERSON})?|pid|mrn|ssn|seqn|patient|subject|participant"
)
_PERSONAL = re.compile(rf"{_SUBJECT_ID.pattern}|{_PERSON}(name)?|initials|(first|last|full|given|family|sur|fore)?name")
_ROW = re.compile(rf"(row|obs|serial|seq|index){_NUMBER}?|rownames?")
_SITE = re.compile(rf"(study|trial)?(site|centre|center|hospital|hosp|clinic|institution|inst)({_NUMBER}|name)?")

_STARTS = {"start", "tstart", "begin", "entry", "enter", "from", "starttime", "entrytime", "trunc", "truncation"}
_TIME_WORDS = {"t", "time", "at", "of", "fu", "follow", "up", "followup", "interval", "period", "left", "study"}
_NUMBERED_TIME = re.compile(r"(t|time)(?P<number>[01])")


def words_of(name: str) -> list[str]:
    """The words of osCensor_2 are os, censor and 2."""
    return [word.lower() for word in _WORD.findall(name)]


def _joined(name: str) -> str:
    return "".join(words_of(name))


def names_censoring(name: str) -> bool:
    return any(_CENSORING.fullmatch(word) for word in words_of(name))


def names_person(name: str) -> bool:
    """As patient_id, MRN and surname do."""
    return bool(_PERSONAL.fullmatch(_joined(name)))


def names_subject_id(name: str) -> bool:
    """One that no two subjects share, as they may a surname."""
    return bool(_SUBJECT_ID.fullmatch(_joined(name)))


def names_identifier(name: str) -> bool:
    """Of a person, a row or anything else."""
    return names_person(name) or bool(_ROW.fullmatch(_joined(name))) or "id" in words_of(name)


def names_site(name: str) -> bool:
    return bool(_SITE.fullmatch(_joined(name)))


def names_start_of(name: str, time: str) -> bool:
    """Whether it is the start that goes with this end: entry_age goes with exit_age, but not with days."""
    if numbered := _NUMBERED_TIME.fullmatch(_joined(name)):
        following = f"{numbered[1]}{int(numbered['number']) + 1}"
        return numbered["number"] == "0" or _joined(time) == following
    words = set(words_of(name))
    return bool(words & _STARTS) and words <= _STARTS | _TIME_WORDS | set(words_of(time))


def may_name_start(name: str) -> bool:
    return bool(_STARTS.intersection(words_of(name)) or _NUMBERED_TIME.fullmatch(_joined(name)))
