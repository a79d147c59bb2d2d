"""Code that makes BLAS's arguments into a call of CBLAS, Fortran BLAS, cuBLAS or CLBlast."""

from collections.abc import Callable

import signatures
from emit_table import name_list
from model import Variant, variants
from signatures import Parameter
from table import ROUTINES


def switch(
    header: str, case: Callable[[Variant], str | None], otherwise: str, with_batches: bool = False
) -> str:
    cases = [(variant, case(variant)) for variant in variants(ROUTINES, with_batches)]
    listed = "".join(f"    case {v.slot}: {{ {text} }}\n" for v, text in cases if text)
    return (
        f"{header} {{\n    switch (BMX_VARIANT(args->routine, args->type)) {{\n"
        f"{listed}    default: {otherwise}\n    }}\n}}\n"
    )


def factor(variant: Variant, parameter: Parameter) -> str:
    """The parts of alpha or beta, as an initializer."""
    real, field = variant.type.real, parameter.field
    parts = ("re", "im") if variant.is_complex_factor(field) else ("re",)
    return "{" + ", ".join(f"({real})args->{field}.{part}" for part in parts) + "}"


def host_argument(variant: Variant, p: Parameter, integer: str) -> str:
    if p.role in ("array", "result"):
        return f"argument_address(args, BMX_{p.field})"
    if p.role == "flag":
        return f"letter_of((int)args->{p.field})" if p.by_address else f"({p.type})args->{p.field}"
    if p.role == "factor":
        value = f"(const {variant.type.real}[]){factor(variant, p)}"
        return value if p.by_address else value + "[0]"
    value = f"({integer})args->" + (p.field if p.role == "size" else f"operand[BMX_{p.field}].ld")
    return f"&({integer}){{{value}}}" if p.by_address else value


def host_case(variant: Variant, integer: str, fortran: bool) -> str:
    signature = (signatures.fortran if fortran else signatures.cblas)(variant, integer)
    arguments = [host_argument(variant, p, integer) for p in signature.parameters]
    if fortran:
        lengths = [
            Parameter("", "", "", "size_t") for p in signature.parameters if p.role == "flag"
        ]
        signature = signatures.Signature(signature.returns, signature.parameters + lengths)
        arguments += ["1"] * len(lengths)
    call = f"{signature.cast('function')}({', '.join(arguments)})"
    if signature.returns == "void":
        return call + "; return;"
    kind, stored = variant.routine.result, signature.returns
    if kind == "INDEX":
        stored, call = "int64_t", f"(int64_t)({integer}){call}{' - 1' if fortran else ''}"
    elif kind == "DOUBLE":
        stored = "double"
    return f"*({stored} *)argument_address(args, BMX_C) = {call}; return;"


def host_callers() -> str:
    text = '#include "cpu/callers.h"\n\n#include <cblas.h>\n\n'
    text += name_list("cblas_names", fortran=False) + name_list("fortran_names", fortran=True)
    for name, integer, fortran in (
        ("call_cblas", "int", False),
        ("call_cblas_64", "int64_t", False),
        ("call_fortran", "int", True),
        ("call_fortran_64", "int64_t", True),
    ):
        header = f"void {name}(bmx_function function, const bmx_args *args)"
        text += switch(header, lambda v: host_case(v, integer, fortran), "return;")  # noqa: B023
    return text


def vendor_name(variant: Variant) -> str:
    name = variant.name.removesuffix("3m")
    return name[0].upper() + name[1:].replace("_batch", "StridedBatched")


def size_field(parameter: Parameter) -> str:
    return "operand[BMX_C].batch_count" if parameter.field == "batch" else parameter.field


def cublas_case(variant: Variant) -> str | None:
    routine, real = variant.routine, variant.type.real
    if routine.result == "DOUBLE" or routine.is_recast:
        return None
    complex_type = "cuComplex" if real == "float" else "cuDoubleComplex"
    arguments = ["handle"]
    # cuBLAS has no strided form of it: the operands' buffers are then lists of addresses.
    takes_pointers = routine.key == "trsm_batch"
    name = vendor_name(variant).replace("Strided", "") if takes_pointers else vendor_name(variant)
    for p in signatures.parameters(variant, "int64_t", fortran=True):
        if p.role == "flag":
            kind = "trans" if p.field.startswith("trans") else p.field
            arguments.append(f"cublas_{kind}(args->{p.field})")
        elif p.role == "size":
            arguments.append(f"args->{size_field(p)}")
        elif p.role == "factor":
            kind = complex_type if variant.is_complex_factor(p.field) else real
            arguments.append(f"&({kind}){factor(variant, p)}")
        elif p.role == "array":
            arguments.append(f"argument_address(args, BMX_{p.field})")
        else:
            arguments.append(f"args->operand[BMX_{p.field}].ld")
            if routine.is_batched and not takes_pointers:
                arguments.append(f"args->operand[BMX_{p.field}].batch_stride")
    if routine.key == "trmm":
        source = "args->operand[BMX_B].buffer ? BMX_B : BMX_C"
        given = [f"argument_address(args, {source})", f"args->operand[{source}].ld"]
        arguments[-2:] = [*given, *arguments[-2:]]
    if routine.result:
        arguments.append("argument_address(args, BMX_C)")
    return f"return cublas{name}_64({', '.join(arguments)});"


def cublas_caller() -> str:
    header = "cublasStatus_t call_cublas(cublasHandle_t handle, const bmx_args *args)"
    body = switch(header, cublas_case, "return CUBLAS_STATUS_NOT_SUPPORTED;", with_batches=True)
    return '#include "cuda/vendor.h"\n\n' + body


def clblast_array(slot: str) -> str:
    return f"args->operand[BMX_{slot}].buffer, (size_t)args->operand[BMX_{slot}].offset"


def clblast_case(variant: Variant) -> str | None:
    routine, real = variant.routine, variant.type.real
    lacking = "rot", "rotm", "rscal", "tbsv", "tpsv", "gemv_batch", "trsm_batch"
    if routine.result == "DOUBLE" or routine.is_recast or routine.key in lacking:
        return None
    flag_types = {"side": "Side", "uplo": "Triangle", "diag": "Diagonal", "layout": "Layout"}
    arguments = []
    for p in signatures.parameters(variant, "int64_t", fortran=False):
        if p.role == "flag":
            arguments.append(f"(CLBlast{flag_types.get(p.field, 'Transpose')})args->{p.field}")
        elif p.role == "size":
            arguments.append(f"(size_t)args->{size_field(p)}")
        elif p.role == "factor" and p.by_address:
            arguments.append(f"(cl_{real}2){{{factor(variant, p)}}}")
        elif p.role == "factor":
            arguments.append(f"({real})args->{p.field}.re")
        elif p.role == "array":
            arguments.append(clblast_array(p.field))
        else:
            arguments.append(f"(size_t)args->operand[BMX_{p.field}].ld")
            if routine.is_batched:
                arguments.append(f"(size_t)args->operand[BMX_{p.field}].batch_stride")
    if routine.result:
        arguments.insert(1, clblast_array("C"))
    name = vendor_name(variant)
    if routine.result == "INDEX":
        name = "i" + variant.name[1].upper() + variant.name[2:]
    arguments += ["queue", "NULL"]
    if routine.key == "gemm":
        name, arguments = name + "WithTempBuffer", [*arguments, "workspace"]
    return f"return CLBlast{name}({', '.join(arguments)});"


def clblast_caller() -> str:
    parameters = "cl_command_queue *queue, const bmx_args *args, cl_mem workspace"
    header = f"CLBlastStatusCode call_clblast({parameters})"
    return '#include "opencl/vendor.h"\n\n' + switch(
        header, clblast_case, "return CLBlastNotImplemented;", with_batches=True
    )
