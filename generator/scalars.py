"""The standard functions that take no arrays: each one's signature and body."""

import re

from model import TYPES
from signatures import Parameter, Signature


def function(returns: str, listed: str, body: str) -> tuple[Signature, str]:
    pairs = re.findall(r"\s*([^,]*?)\s*(\w+)(?:,|$)", listed)
    return Signature(returns, [Parameter("", "", name, kind) for kind, name in pairs]), body


def scalar_functions() -> dict[str, tuple[Signature, str]]:
    found = {}
    for t in TYPES:
        letter, real = t.letter, t.real
        number = "void" if t.is_complex else real
        found[f"{letter}rotg_"] = found[f"cblas_{letter}rotg"] = function(
            "void",
            f"{number} *a, {number} *b, {real} *c, {number} *s",
            f"standard_rotg({t.enum}, a, b, c, s);",
        )
        if t.is_complex:
            continue
        for name, y1, address in ("%srotmg_", f"const {real} *", ""), ("cblas_%srotmg", real, "&"):
            found[name % letter] = function(
                "void",
                f"{real} *d1, {real} *d2, {real} *x1, {y1} y1, {real} *param",
                f"standard_rotmg({t.enum}, d1, d2, x1, {address}y1, param);",
            )
        fabs = "fabsf" if real == "float" else "fabs"
        size = f"{fabs}(((const {real} *)z)[0]) + {fabs}(((const {real} *)z)[1])"
        found[f"{letter}cabs1_"] = found[f"cblas_{letter}cabs1"] = function(
            real, "const void *z", f"return {size};"
        )
        found[f"{letter}cabs1sub_"] = function(
            "void", f"const void *z, {real} *result", f"*result = {size};"
        )
    found["lsame_"] = function(
        "int", "const char *a, const char *b", "return upper_case(*a) == upper_case(*b);"
    )
    found["xerbla_array_"] = function(
        "void",
        "const char *routine, const int *length, const int *position",
        "xerbla_(routine, position, (size_t)*length);",
    )
    return found
