"""The inline check that lets a small, valid, ordinary call jump to the CPU library."""

from model import Operand, Variant
from signatures import Signature


def size(name: str) -> str:
    return {
        "side": "(side == CblasLeft ? m : n)",
        "out": "(transa == CblasNoTrans ? m : n)",
        "in": "(transa == CblasNoTrans ? n : m)",
    }.get(name, name)


def least_ld(variant: Variant, operand: Operand) -> str:
    if operand.packing == "BAND":
        return "(int64_t)kl + ku + 1" if "kl" in variant.routine.arguments else "(int64_t)k + 1"
    if operand.rows == operand.cols:
        return size(operand.rows)
    by_columns = "layout == CblasColMajor"
    if operand.trans:
        by_columns = f"({by_columns}) == ({operand.trans} == CblasNoTrans)"
    return f"({by_columns} ? {size(operand.rows)} : {size(operand.cols)})"


def flag_is_valid(variant: Variant, flag: str) -> str:
    if not flag.startswith("trans"):
        first = {"layout": "RowMajor", "side": "Left", "uplo": "Upper", "diag": "NonUnit"}[flag]
        return f"(unsigned){flag} - Cblas{first} < 2"
    if variant.routine.operation.startswith("RANK"):
        other = "ConjTrans" if variant.routine.operands["C"].structure == "HERMITIAN" else "Trans"
        return f"({flag} == CblasNoTrans || {flag} == Cblas{other})"
    return f"(unsigned){flag} - CblasNoTrans < 3"


def is_small(variant: Variant, limit: str) -> list[str]:
    """The limit is on the multiplications, roughly; 0 closes the short cut."""
    routine = variant.routine
    if not routine.has_layout:
        return [f"(uint64_t)n - 1 < {limit}"]
    is_band = any(operand.packing == "BAND" for operand in routine.operands.values())
    sizes = [s for s in ("m", "n", "k") if s in routine.arguments and not (s == "k" and is_band)]
    first = routine.operands["A"]
    if first.packing == "BAND":
        work = ["n", least_ld(variant, first)]
    else:
        output = routine.operands["C"]
        work = [size(s) for s in (output.rows, output.cols, first.cols) if s != "one"]
    widths = [s for s in ("k", "kl", "ku") if s in routine.arguments and is_band]
    # Bounding each size first keeps the product from overflowing.
    bounded = " | ".join(
        [f"(UNSIGNED({s}) - 1)" for s in sizes] + [f"UNSIGNED({w})" for w in widths]
    )
    return [
        f"({bounded}) < (1 << 20)",
        f"{' * '.join(f'(uint64_t)UNSIGNED({w})' for w in work)} <= {limit}",
    ]


def shortcut_condition(variant: Variant, signature: Signature, limit: str) -> str:
    tests = is_small(variant, limit)
    for p in signature.parameters:
        if p.role == "flag":
            tests.append(flag_is_valid(variant, p.field))
        elif p.role == "ld" and variant.routine.operands[p.field].kind == "VECTOR":
            # Some libraries multiply the increment by the length in 32 bits.
            tests.append(f"UNSIGNED({p.name}) - 1 < (1 << 13)")
        elif p.role == "ld":
            tests.append(f"{p.name} >= {least_ld(variant, variant.routine.operands[p.field])}")
            if variant.routine.operands[p.field].packing == "BAND":
                # BLIS finds a band's columns in 32 bits.
                tests.append(f"{p.name} < (1 << 11)")
        elif p.role == "factor" and variant.routine.operation not in ("ROT", "DOT"):
            # CPU libraries differ on a zero alpha, and some take a NaN factor for 0.
            parts = f"((const {variant.type.real} *){p.name})"
            value = f"(fabs({parts}[0]) + fabs({parts}[1]))" if p.by_address else p.name
            tests.append(f"islessgreater({value}, 0)" if p.field == "alpha" else f"!isnan({value})")
    return " && ".join(tests)
