"""The Python side of internal/testkit/apirecord."""

import inspect
import os
from pathlib import Path

import scoria
import scoria.torch

RECORD = Path(__file__).resolve().parents[2] / "api" / "python.txt"


def facts_of(name, thing):
    yield name
    if inspect.isfunction(thing):
        for place, parameter in enumerate(inspect.signature(thing).parameters.values()):
            where = "by keyword" if parameter.kind == parameter.KEYWORD_ONLY else f"at {place}"
            default = "required" if parameter.default is parameter.empty else f"default {parameter.default!r}"
            yield f"{name}: {parameter.name} {where}, {default}"
    elif inspect.isclass(thing):
        if issubclass(thing, Exception):
            yield from (f"{name} is a {base.__name__}" for base in thing.__mro__[1:-3])
        for owner in thing.__mro__:
            for member in vars(owner) if owner.__module__.startswith("scoria") else ():
                if member in ("__init__", "__call__", "__enter__") or not member.startswith("_"):
                    yield from facts_of(f"{name}.{member}", getattr(thing, member))


def test_api_of_python():
    modules = scoria, scoria.torch
    facts = {fact for m in modules for name in m.__all__ for fact in facts_of(f"{m.__name__}.{name}", getattr(m, name))}
    recorded = set(RECORD.read_text().splitlines())
    assert not recorded - facts, "programs rely on these, but they were removed or changed"
    if os.environ.get("SCORIA_RECORD_API"):
        RECORD.write_text("".join(f"{fact}\n" for fact in sorted(facts)))
    else:
        assert not facts - recorded, "these are new; if they are to be kept for good, run make record-api"
