"""The standard entry points, the drop-in that jumps to them, and cblas.h."""

import re
from dataclasses import dataclass
from pathlib import Path

import signatures
from emit_shortcut import exact_condition, is_band, quick_condition
from model import Variant, variants
from signatures import Parameter, Signature
from table import ROUTINES


@dataclass(frozen=True)
class Family:
    enum: str
    integer: str
    fortran: tuple[str, ...]
    cblas: tuple[str, ...]


# The last spellings are those of the OpenBLAS that NumPy's and SciPy's wheels bundle.
FAMILIES = {
    "standard": Family("FAMILY_STANDARD", "int", ("{}_",), ("{}",)),
    "standard64": Family("FAMILY_STANDARD_64", "int64_t", ("{}_64_",), ("{}_64", "{}64_")),
    "wheel": Family("FAMILY_WHEEL", "int", ("scipy_{}_",), ("scipy_{}",)),
    "wheel64": Family("FAMILY_WHEEL_64", "int64_t", ("scipy_{}_64_",), ("scipy_{}64_",)),
}
SCALAR_HEADER = Path(__file__).parent.parent / "core" / "standard" / "scalar_entries.h"


def value_of(parameter: Parameter, variant: Variant, fortran: bool) -> str:
    """The parameter as CBLAS would take it."""
    if not fortran or parameter.role in ("array", "result"):
        return parameter.name
    if parameter.role == "flag":
        kind = "trans" if parameter.field.startswith("trans") else parameter.field
        return f"{kind}_from_letter(*{parameter.name})"
    if parameter.role == "factor" and variant.is_complex_factor(parameter.field):
        return parameter.name
    return "*" + parameter.name


def describe(variant: Variant, signature: Signature) -> str:
    """Fills a descriptor from CBLAS's parameters."""
    fields = [f".routine = {variant.routine.enum}", f".type = {variant.type.enum}"]
    for p in signature.parameters:
        if p.role == "flag":
            kind = "trans" if p.field.startswith("trans") else p.field
            fields.append(f".{p.field} = (bmx_{kind}){p.name}")
        elif p.role == "size":
            fields.append(f".{p.field} = {p.name}")
        elif p.role == "factor" and p.by_address:
            parts = f"((const {variant.type.real} *){p.name})"
            fields.append(f".{p.field} = {{.re = {parts}[0], .im = {parts}[1]}}")
        elif p.role == "factor":
            fields.append(f".{p.field} = {{.re = {p.name}}}")
        elif p.role == "array":
            fields.append(f".operand[BMX_{p.field}].buffer = (void *){p.name}")
        elif p.role == "ld":
            fields.append(f".operand[BMX_{p.field}].ld = {p.name}")
    if variant.routine.result:
        fields.append(".operand[BMX_C].buffer = &value")
    return f"bmx_call call = {{{', '.join(fields)}}};"


def long_way(variant: Variant, family: Family, name: str, caller: str) -> str:
    """Has CBLAS's signature for both interfaces, so that the entry point stays small."""
    signature = signatures.cblas(variant, family.integer)
    kind, real = variant.routine.result, variant.type.real
    before, after = "", ""
    if kind == "INDEX":
        # Fortran adds 1, so its -1 for an empty vector becomes 0.
        empty = "value" if caller == "FORTRAN" else "value < 0 ? 0 : value"
        before, after = "int64_t value;", f"return (size_t)({empty});"
    elif variant.name == "sdsdot":
        before, after = "double value;", "return (float)(value + alpha);"
    elif variant.returns_complex:
        before, after = f"{real} value[2];", "memcpy(result, value, sizeof value);"
    elif kind:
        before, after = f"{signature.returns} value;", "return value;"
    return (
        f"static __attribute__((noinline)) {signature.declare(name)} {{\n"
        f"{short_cuts(variant, family, is_quick=False)}"
        f"    {before} {describe(variant, signature)}\n"
        f"    standard_call(&call, {family.enum}, CALLER_{caller}); {after}\n}}\n"
    )


def library_call(variant: Variant, signature: Signature, passed: str, is_quick: bool) -> str:
    """Only the shortest level 1 calls are safe from fork outside the gate."""
    call = f"{signature.cast('cut->function')}({passed})"
    keep, give = (
        ("", "") if signature.returns == "void" else (f"const {signature.returns} got = ", "got")
    )
    if not is_quick:
        return f"gate_enter(); {keep}{call}; gate_leave(); return {give};"
    if not variant.routine.has_layout:
        return f"{keep}{call}; return {give};"
    return (
        "door *own = own_door(); if (__builtin_expect(gate_try_enter(own), 1)) "
        f"{{ {call}; count_owner(own, -1); return; }}"
    )


def short_cuts(variant: Variant, family: Family, is_quick: bool) -> str:
    """A 64-bit entry point has a second one, to a library with 32-bit integers."""
    signature = signatures.cblas(variant, family.integer)
    condition = (quick_condition if is_quick else exact_condition)(variant, signature)
    call = library_call(variant, signature, signature.names, is_quick)
    text = (
        f"    const shortcut *cut = &shortcuts[{family.enum}][{variant.slot}];\n"
        f"    if (__builtin_expect({condition}, 1)) {{ {call} }}\n"
    )
    if family.integer == "int":
        return text
    narrow = signatures.cblas(variant, "int")
    integers = [p.name for p in narrow.parameters if p.role in ("size", "ld")]
    fits = " && ".join(f"{integer} <= INT32_MAX" for integer in integers)
    passed = ", ".join(f"({p.type}){p.name}" for p in narrow.parameters)
    return text + (
        f"    cut = &narrow_shortcuts[{family.enum}][{variant.slot}];\n"
        f"    if ({condition} && {fits}) {{ {library_call(variant, narrow, passed, is_quick)} }}\n"
    )


def body(variant: Variant, family: Family, name: str, caller: str) -> str:
    """The short cut, or else the long way."""
    signature = signatures.cblas(variant, family.integer)
    give = "" if signature.returns == "void" else "return "
    slow = name + "_long_way"
    quick = "" if is_band(variant) else short_cuts(variant, family, is_quick=True)
    after = " NO_TAIL_CALL;" if quick and variant.routine.has_layout else ""
    return long_way(variant, family, slow, caller) + (
        f"static inline __attribute__((always_inline)) {signature.declare(name)} {{\n"
        f"{quick}    {give}{slow}({signature.names});{after}\n}}\n"
    )


def fortran_entry(variant: Variant, family: Family, name: str) -> str:
    signature = signatures.fortran(variant, family.integer)
    passed = [value_of(p, variant, fortran=True) for p in signature.parameters]
    if variant.routine.has_layout:
        passed.insert(0, "CblasColMajor")
    call = f"{name}_body({', '.join(passed)}"
    if variant.returns_complex:
        statement = f"{signature.returns} value; {call}, &value); return value;"
    elif variant.routine.result == "INDEX":
        statement = f"return ({family.integer})({call}) + 1);"
    else:
        statement = f"{'return ' if variant.routine.result else ''}{call});"
    inner = body(variant, family, name + "_body", "FORTRAN")
    return f"{inner}static {signature.declare(name)} {{ {statement} }}\n"


def cblas_entry(variant: Variant, family: Family, name: str) -> str:
    signature = signatures.cblas(variant, family.integer)
    give = "" if signature.returns == "void" else "return "
    inner = body(variant, family, name + "_body", "CBLAS")
    return f"{inner}static {signature.declare(name)} {{ {give}{name}_body({signature.names}); }}\n"


def scalar_entries() -> dict[str, Signature]:
    """The entry points that take no arrays are written by hand; their header lists them."""
    found = {}
    pattern = r"^(\w+) entry_(\w+)\((.*?)\);"
    for returns, name, listed in re.findall(pattern, SCALAR_HEADER.read_text(), re.M | re.S):
        pairs = re.findall(r"\s*([^,]*?)\s*(\w+)(?:,|$)", listed)
        found[name] = Signature(returns, [Parameter("", "", n, kind) for kind, n in pairs])
    return found


def standard_symbols() -> dict[str, Signature]:
    """All the functions of the reference libblas.so.3 but its error handlers."""
    symbols = scalar_entries()
    for variant in variants(ROUTINES):
        symbols[variant.name + "_"] = signatures.fortran(variant, "int")
        symbols[variant.cblas_name] = signatures.cblas(variant, "int")
        if variant.routine.result:
            symbols[variant.name + "sub_"] = signatures.fortran_sub(variant, "int")
    return symbols


def export(signature: Signature, local: str, spellings: tuple[str, ...], base: str) -> str:
    alias = f'__attribute__((alias("{local}")))'
    return "".join(f"BMX_API {signature.declare(s.format(base))} {alias};\n" for s in spellings)


def forward(signature: Signature, name: str, target: str) -> str:
    give = "" if signature.returns == "void" else "return "
    return f"BMX_API {signature.declare(name)} {{ {give}{target}({signature.names}); }}\n"


def entries(family_name: str) -> str:
    family = FAMILIES[family_name]
    text = ['#include "standard/entry.h"\n']
    for variant in variants(ROUTINES):
        fortran, cblas = f"entry_{variant.name}_", f"entry_{variant.cblas_name}"
        text += [
            fortran_entry(variant, family, fortran),
            export(
                signatures.fortran(variant, family.integer), fortran, family.fortran, variant.name
            ),
            cblas_entry(variant, family, cblas),
            export(
                signatures.cblas(variant, family.integer), cblas, family.cblas, variant.cblas_name
            ),
        ]
        if variant.routine.result and family_name == "standard":
            sub, names = (
                signatures.fortran_sub(variant, "int"),
                signatures.fortran(variant, "int").names,
            )
            local = f"entry_{variant.name}sub_"
            text.append(f"static {sub.declare(local)} {{ *result = {fortran}({names}); }}\n")
            text.append(export(sub, local, ("{}sub_",), variant.name))
    for name, signature in scalar_entries().items():
        if family_name == "standard":
            text.append(forward(signature, name, "entry_" + name))
        elif re.search("rotm?g", name):
            is_cblas = name.startswith("cblas_")
            for spelling in family.cblas if is_cblas else family.fortran:
                text.append(forward(signature, spelling.format(name.rstrip("_")), "entry_" + name))
    if family_name == "standard":
        listed = "".join(f"    (bmx_function)entry_{name},\n" for name in standard_symbols())
        text.append(f"BMX_API const bmx_function bmx_private_entries[] = {{\n{listed}}};\n")
    return "".join(text)


def dropin() -> str:
    text = [
        "#include <blasmux/backend.h>\n#include <cblas.h>\n\n",
        "extern const bmx_function bmx_private_entries[];\n",
    ]
    for index, (name, signature) in enumerate(standard_symbols().items()):
        text.append(forward(signature, name, signature.cast(f"bmx_private_entries[{index}]")))
    return "".join(text)


def cblas_header() -> str:
    symbols = {n: s for n, s in standard_symbols().items() if n.startswith("cblas_")}
    narrow = "".join(f"{signature.declare(name)};\n" for name, signature in symbols.items())
    wide = {v.cblas_name: signatures.cblas(v, "int64_t") for v in variants(ROUTINES)}
    wide |= {name: s for name, s in symbols.items() if re.search("rotm?g", name)}
    template = (Path(__file__).parent.parent / "include" / "cblas.h.in").read_text()
    return template.replace("@FUNCTIONS@\n", narrow).replace(
        "@FUNCTIONS_64@\n", "".join(f"{s.declare(name + '_64')};\n" for name, s in wide.items())
    )
