"""The library's messages in the command line's terms."""

import shlex

from newkind.errors import ForPython, Option, Step, Term

# Where the command line's name is not the Python one.
_FLAGS = {"ids": "id", "times": "time", "reject_share": "reject", "settings": "set"}
_COMMANDS = {
    "collect": "predict MODEL --collect",
    "set_reject_share": "threshold MODEL",
    "examples": "classes MODEL CLASS",
}


def for_terminal(term: Term) -> str:
    match term:
        case ForPython():
            return ""
        case Step("prepare", option):
            return f"`newkind prepare{f' {shlex.quote(str(option.value))}' if option else ''}`"
        case Step(name, option):
            command = _COMMANDS.get(name, f"{name.replace('.', ' ')} MODEL")
            return f"`newkind {command}{f' {for_terminal(option)}' if option else ''}`"
        case Option(name, value):
            return _flag(_FLAGS.get(name, name).replace("_", "-"), value)
    return str(term)


def _flag(name: str, value: object) -> str:
    if isinstance(value, dict):
        return " ".join(_flag(name, f"{key}={one}") for key, one in value.items())
    if value is None or isinstance(value, bool):
        return f"--no-{name}" if value is False else f"--{name}"
    return f"--{name} {shlex.quote(str(value))}"
