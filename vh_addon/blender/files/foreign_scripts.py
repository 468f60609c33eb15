"""Keeping the Python in other people's files from running, even where Blender's Auto Run is on."""

import ast
import builtins
import math
from collections.abc import Iterable

import bpy

from ..utils.references import drivers_of

_FUNCTIONS = ("abs", "all", "any", "bool", "clamp", "float", "int", "len", "lerp", "max", "min", "round", "sum")
_HARMLESS_NAMES = {*_FUNCTIONS, "smoothstep", "frame", *(name for name in dir(math) if not name.startswith("_"))}
_HARMLESS_SYNTAX = (
    *(ast.Expression, ast.Constant, ast.Name, ast.Load, ast.Call, ast.IfExp, ast.Tuple, ast.List, ast.Subscript),
    *(ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.operator, ast.unaryop, ast.boolop, ast.cmpop),
)
_MUTED = "vh_muted_python"  # on a block whose drivers were muted


def disarm(blocks: Iterable[bpy.types.ID]) -> None:
    """Stop the blocks' Python from running. What is appended gets the open file's trust: call before evaluating it."""
    for block in blocks:
        if isinstance(block, bpy.types.Text):
            block.use_module = False
        for curve in (*drivers_of(block), *drivers_of(getattr(block, "node_tree", None))):
            if not curve.mute and not is_arithmetic(curve.driver):
                curve.mute = block[_MUTED] = True


def muted_driver_warnings(blocks: Iterable[bpy.types.ID]) -> list[str]:
    """Return one warning that names those blocks whose drivers `disarm` muted, or none, and clear their marks of it."""
    names = [f"'{block.name}'" for block in blocks if block.pop(_MUTED, False)]
    listed = ", ".join(names[:5]) + (", …" if len(names) > 5 else "")
    return [f"Drivers that run Python were muted on {listed}. If you trust them, unmute them"] if names else []


def is_arithmetic(driver: bpy.types.Driver) -> bool:
    """Whether a driver can run no harmful Python, much as Blender decides while Auto Run is off."""
    if driver.type != "SCRIPTED" or driver.is_simple_expression:
        return True
    try:
        parts = list(ast.walk(ast.parse(driver.expression.strip(), mode="eval")))
    except (SyntaxError, ValueError):
        return False
    names = {part.id for part in parts if isinstance(part, ast.Name)}
    variables = {variable.name for variable in driver.variables} - set(dir(builtins))
    return names <= _HARMLESS_NAMES | variables and all(isinstance(part, _HARMLESS_SYNTAX) for part in parts)
