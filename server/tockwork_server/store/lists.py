"""A list as one parameter, so that a statement is the same whatever the list's length."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement, GenericFunction


def among(column: sa.ColumnElement[Any], name: str) -> sa.ColumnElement[bool]:
    """Whether a column of integers or texts is in the list that the parameter `name` will hold."""
    return _Among(column, sa.bindparam(name, type_=sa.JSON)).as_comparison(1, 2)


def texts(name: str) -> sa.TableValuedAlias:
    """The texts that the parameter `name` will hold, as a table with the column `value`."""
    return _Texts(sa.bindparam(name, type_=sa.JSON)).table_valued("value")


class _Among(FunctionElement[bool]):
    inherit_cache = True


class _Texts(GenericFunction[str]):
    name = "json_array_elements_text"
    inherit_cache = True


@compiles(_Among)
def _among(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    column, given = (compiler.process(each, **options) for each in element.clauses)
    kind = "bigint" if isinstance(element.clauses.clauses[0].type, sa.Integer) else "text"
    return f"{column} = ANY(ARRAY(SELECT value::{kind} FROM json_array_elements_text({given})))"


@compiles(_Among, "sqlite")
def _among_on_sqlite(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    column, given = (compiler.process(each, **options) for each in element.clauses)
    return f"{column} IN (SELECT value FROM json_each({given}))"


@compiles(_Texts, "sqlite")
def _texts_on_sqlite(element: _Texts, compiler: SQLCompiler, **options: Any) -> str:
    return f"json_each({compiler.process(element.clauses, **options)})"
