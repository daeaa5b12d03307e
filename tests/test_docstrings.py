"""Every public call says what it does, and the examples run."""

import doctest
import inspect

import pytest

from newkind import Model

CALLS = {
    f"{owner.__name__}.{name}": member
    for owner in (Model, *(type(part) for name, part in vars(Model()).items() if name[0] != "_"))
    for name, member in [("", owner), *vars(owner).items()]
    if not name.startswith("_")
}


def test_every_public_call_has_a_docstring():
    assert [name for name, member in CALLS.items() if not member.__doc__] == []


@pytest.mark.parametrize("name", [name for name, one in CALLS.items() if ">>>" in str(one.__doc__)])
def test_the_example_runs(name, model, sample):
    model.collect(sample.traffic)
    names = {"Model": Model, "shop": model}
    example = doctest.DocTestParser().get_doctest(inspect.getdoc(CALLS[name]), names, name, None, 0)
    assert doctest.DocTestRunner().run(example).failed == 0
