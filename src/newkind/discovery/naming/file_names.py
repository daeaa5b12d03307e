"""Name groups of pictures from their folders' and files' names, where those say something."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain

from newkind.discovery.naming.meaning import KEYWORDS, FreeNames, Naming

LEAST_SHARE = 0.5  # of a group's pictures must bear a name, and twice the share of the others

# What cameras, browsers and data sets call any picture or folder.
_GENERIC = re.compile(
    r"img|images?|pics?|pictures?|photos?|dsc\w?|dcim|pxl|camera|screen ?shots?|scans?|whatsapp"
    r"|files?|copy|untitled|downloads?|uploads?|inbox|new|misc|data|train|test|val|te?mp|at|of"
)


def name_by_files(
    groups: Sequence[Sequence[str]], pool: Sequence[str], taken: Iterable[str]
) -> list[Naming]:
    """Each group lists its pictures' paths, which are among those of the `pool`."""
    overall = Counter(chain.from_iterable(map(_terms, pool)))
    names = FreeNames(taken)
    namings = []
    for paths in groups:
        uses = Counter(chain.from_iterable(map(_terms, paths)))
        others = max(len(pool) - len(paths), 1)
        distinctive = [
            term
            for term, here in uses.items()
            if here / len(paths) >= max(LEAST_SHARE, 2 * (overall[term] - here) / others)
        ]
        distinctive.sort(key=lambda term: (-uses[term], -len(term), term))
        namings.append(Naming(names.take(distinctive[:1]), distinctive[:KEYWORDS]))
    return namings


def _terms(path: str) -> set[str]:
    """The folder's name as it is written, and the words of the file's name."""
    *folders, file = re.split(r"[/\\]", path)
    terms = {folder for folder in folders[-1:] if _words(folder)}
    words = _words(file.rpartition(".")[0] or file)
    return terms | ({" ".join(words[:4]), *words} if words else set())


def _words(name: str) -> list[str]:
    name = re.sub(r"\b(?=\w*\d)[0-9a-f]{4,}\b", " ", name.lower().replace("_", " "))  # hashes
    words = re.findall(r"[^\W\d]+", name)
    return [w for w in words if (len(w) > 1 or not w.isascii()) and not _GENERIC.fullmatch(w)]
