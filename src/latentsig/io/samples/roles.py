"""Whether a column of the sample table describes the patient or the handling of the sample.

The data show that a column explains a signal, but not whether that is an artefact or biology. Only its words can. A
column whose words say neither is `unknown`.
"""

import re
from collections.abc import Iterable

from latentsig.core.cohort import Role

# These name the handling whatever stands beside them, as in `tumor_batch`.
_HANDLING = re.compile(
    r"batch|flow.?cell|sequenc|\bseq\b|librar|\blib\b|\bprep|extract|hybridi[sz]|platform|instrument|scanner|operator"
    r"|technician|pipeline|\b(plate|lane|run|chip|slide|array|kit|lot|scan|sentrix|rin|rqn|dv200|pmi)(s|id|no)?\b"
    r"|(hi|nova|next|mi)seq|\bgpl\b|poly.?a\b|ribo.?(zero|minus)|\bffpe\b|\breads\b|mapp(ed|ing)|storage|freez|shipm"
)
# These do unless a clinical word qualifies them, as in `tumor_site` or `date_of_death`.
_ORIGIN = re.compile(
    r"\b(cent(er|re)|site|hospital|clinic|institut\w*|lab|laboratory|protocol|study|dataset|cohort|series|project"
    r"|date|machine|pool|depth|processing|submission|gse)(s|id|no)?\b"
)
_CLINICAL = re.compile(
    r"tumou?r|cancer|primary|anatomic|metasta|biopsy|resection|relapse|recur|diagnos|disease|histol|patholog|subtype"
    r"|lineage|tissue|organ\b|stag(e|ing)|grad(e|ing)|respon|recist|surviv|death|birth|follow|treat|therap|drug|smok"
    r"|alcohol|ethnic|ancestry|mutat|genotyp|phenotyp|sever|infect|diabet|menopaus|status|symptom|cluster|condition"
    r"|\b(sex|gender|age|race|bmi|er|pr|her2|icd|event|type|class|group|arm|dose|diet|strain|score|time|timepoint"
    r"|visit|outcome|node|nodes|male|female|yes|no|true|false|pos|neg|positive|negative|normal|control|healthy)\b"
)
_DATE = re.compile(
    r"\d{1,4}[-/.](\d\d?|[a-z]{3,9})[-/.]\d{1,4}([ t].*)?|[a-z]{3,9} \d\d?,? \d{4}|20\d\d[01]\d[0-3]\d", re.I
)
_DATE_SHARE = 0.8
_PROBED_LEVELS = 50


def _words(text: str) -> str:
    """`libraryPrep_2` as `library prep 2`."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Za-z]{3})(?=\d+$)(?<![Hh][Ee][Rr])", " ", text)
    return re.sub(r"[\W_]+", " ", spaced).casefold()


def are_dates(levels: Iterable[str]) -> bool:
    found = [_DATE.fullmatch(level) is not None for level in levels]
    return sum(found) > _DATE_SHARE * len(found)


def role_of(name: str, levels: list[str]) -> Role:
    """By the column's name or, where that says nothing, by its distinct values."""
    words = _words(name)
    if _HANDLING.search(words):
        return "technical"
    if _CLINICAL.search(words):
        return "clinical"
    values = [_words(level) for level in levels[:_PROBED_LEVELS]]
    if _ORIGIN.search(words) or are_dates(levels):
        return "technical"
    technical = [value for value in values if _HANDLING.search(value) or _ORIGIN.search(value)]
    if 2 * len(technical) > len(values):
        return "technical"
    return "clinical" if any(map(_CLINICAL.search, values)) else "unknown"
