#include "standard/scalar_entries.h"

#include "observe/observe.h"
#include "routine/rotations.h"

#include <math.h>

static void rotg(bmx_type type, void *a, void *b, void *c, void *s) {
    const bmx_operand operands[] = {scalar_operand(a, type), scalar_operand(b, type),
                                    scalar_operand(c, real_type(type)), scalar_operand(s, type)};
    make_rotation(operands);
    observe_scalar(BMX_ROTG, type);
}

static void rotmg(bmx_type type, void *d1, void *d2, void *x1, const void *y1, void *param) {
    const bmx_operand operands[] = {scalar_operand(d1, type), scalar_operand(d2, type),
                                    scalar_operand(x1, type), scalar_operand((void *)y1, type),
                                    dense_operand(param, type, 5, 1, 5)};
    make_modified_rotation(operands);
    observe_scalar(BMX_ROTMG, type);
}

void entry_srotg_(float *a, float *b, float *c, float *s) {
    rotg(BMX_F32, a, b, c, s);
}

void entry_drotg_(double *a, double *b, double *c, double *s) {
    rotg(BMX_F64, a, b, c, s);
}

void entry_crotg_(void *a, void *b, float *c, void *s) {
    rotg(BMX_CF32, a, b, c, s);
}

void entry_zrotg_(void *a, void *b, double *c, void *s) {
    rotg(BMX_CF64, a, b, c, s);
}

void entry_srotmg_(float *d1, float *d2, float *x1, const float *y1, float *param) {
    rotmg(BMX_F32, d1, d2, x1, y1, param);
}

void entry_drotmg_(double *d1, double *d2, double *x1, const double *y1, double *param) {
    rotmg(BMX_F64, d1, d2, x1, y1, param);
}

void entry_cblas_srotmg(float *d1, float *d2, float *x1, float y1, float *param) {
    rotmg(BMX_F32, d1, d2, x1, &y1, param);
}

void entry_cblas_drotmg(double *d1, double *d2, double *x1, double y1, double *param) {
    rotmg(BMX_F64, d1, d2, x1, &y1, param);
}

float entry_scabs1_(const void *z) {
    return fabsf(((const float *)z)[0]) + fabsf(((const float *)z)[1]);
}

double entry_dcabs1_(const void *z) {
    return fabs(((const double *)z)[0]) + fabs(((const double *)z)[1]);
}

void entry_scabs1sub_(const void *z, float *result) {
    *result = entry_scabs1_(z);
}

void entry_dcabs1sub_(const void *z, double *result) {
    *result = entry_dcabs1_(z);
}

static int upper_case(char letter) {
    return letter >= 'a' && letter <= 'z' ? letter - 'a' + 'A' : letter;
}

int entry_lsame_(const char *a, const char *b) {
    return upper_case(*a) == upper_case(*b);
}

/* These are the same in CBLAS as in Fortran. */
#define SAME_AS_FORTRAN(name)                                                                      \
    __typeof__(entry_##name##_) entry_cblas_##name __attribute__((alias("entry_" #name "_")))

SAME_AS_FORTRAN(srotg);
SAME_AS_FORTRAN(drotg);
SAME_AS_FORTRAN(crotg);
SAME_AS_FORTRAN(zrotg);
SAME_AS_FORTRAN(scabs1);
SAME_AS_FORTRAN(dcabs1);
