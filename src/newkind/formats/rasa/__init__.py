"""Write examples as Rasa NLU data: a new file, or changes to the files that a bot has."""

from newkind.formats.rasa.entries import write
from newkind.formats.rasa.project import Project

__all__ = ["Project", "write"]
