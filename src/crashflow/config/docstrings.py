"""The docstrings under settings' fields, read only when a schema is asked for.

pydantic's `use_attribute_docstrings` would parse the source anew in every job.
"""

import ast
import inspect
import sys
from functools import cache
from itertools import pairwise


@cache
def _by_class(module: str) -> dict[str, dict[str, str]]:
    classes = ast.parse(inspect.getsource(sys.modules[module])).body
    return {one.name: _of_fields(one) for one in classes if isinstance(one, ast.ClassDef)}


def _of_fields(model: ast.ClassDef) -> dict[str, str]:
    found = {}
    for pair in pairwise(model.body):
        match pair:
            case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(ast.Constant(str(text))):
                found[name] = inspect.cleandoc(text)
    return found


def field_docstrings(model: type) -> dict[str, str]:
    """Return each field's docstring, from the model or the nearest base that has one."""
    found: dict[str, str] = {}
    for base in reversed(model.__mro__):
        if base.__module__.startswith("crashflow."):
            found |= _by_class(base.__module__)[base.__name__]
    return found
