"""The routine enum, and the table as the core reads it."""

from model import FACTORS, FLAGS, SIZES, Operand, Routine, variants
from table import ROUTINES


def routines_header() -> str:
    names = "".join(f"    {routine.enum},\n" for routine in ROUTINES)
    listed = " ".join(f"X({routine.enum}, {routine.key})" for routine in ROUTINES)
    return f"""/* Part of backend.h, and like it outside the compatibility promise. */
#ifndef BLASMUX_ROUTINES_H
#define BLASMUX_ROUTINES_H

typedef enum bmx_routine {{
{names}    BMX_ROUTINES,
    BMX_STRIDED = BMX_ROUTINES
}} bmx_routine;

#define BMX_EACH_ROUTINE(X) {listed}

/* A routine in one floating type, as an index below BMX_VARIANTS. */
#define BMX_VARIANT(routine, type) ((int)(routine) * 4 + (int)(type) - 1)
#define BMX_VARIANTS ((int)BMX_ROUTINES * 4)
#define BMX_ROUTINE_OF(variant) ((bmx_routine)((variant) / 4))
#define BMX_TYPE_OF(variant) ((variant) % 4 + 1)

#endif
"""


def operand_row(operand: Operand) -> str:
    trans = f"ARG_{operand.trans.upper()}" if operand.trans else "ARG_END"
    return (
        f"{{KIND_{operand.kind}, SIZE_{operand.rows.upper()}, SIZE_{operand.cols.upper()}, "
        f"{trans}, BMX_{operand.structure}, STORED_{operand.packing}, RESULT_{operand.result}, "
        f"{int(operand.conjugate)}, {'BMX_' + operand.type if operand.type else 0}, "
        f'"{operand.ld_name}"}}'
    )


def argument_list(routine: Routine) -> str:
    listed = []
    for argument in routine.arguments:
        listed.append("ARG_" + argument.upper())
        if argument not in FLAGS + SIZES + FACTORS and routine.operands[argument].has_ld:
            listed.append("ARG_LD" + argument)
    return ", ".join([*listed, "ARG_END"])


def routine_table() -> str:
    rows = []
    for routine in ROUTINES:
        names = ", ".join(f'"{name}"' if name else "NULL" for name in routine.names)
        operands = ", ".join(f"[BMX_{s}] = {operand_row(o)}" for s, o in routine.operands.items())
        real = ", ".join(str(int(factor in routine.real_factors)) for factor in FACTORS)
        rows.append(
            f'    [{routine.enum}] = {{"{routine.key}", {{{names}}}, BMX_OP_{routine.operation}, '
            f"FORM_{routine.form.name}, {{{argument_list(routine)}}}, {real}, "
            f"{int(routine.is_standard)}, {int(routine.is_batched)}, "
            f"{int(routine.is_sparse)}, {int(routine.is_recast)}, "
            f""
            f"{{{operands or '{0}'}}}}},\n"
        )
    body = "".join(rows)
    return f'#include "routine/routine.h"\n\nconst routine_row routine_table[] = {{\n{body}}};\n'


def name_list(function: str, fortran: bool) -> str:
    rows = "".join(
        f'    [{v.slot}] = "{v.name + "_" if fortran else v.cblas_name}",\n'
        for v in variants(ROUTINES)
        if not v.routine.is_recast
    )
    return f"const char *const {function}[BMX_VARIANTS] = {{\n{rows}}};\n"
