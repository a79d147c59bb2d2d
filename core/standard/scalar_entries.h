/* The standard functions that take no arrays. The generator reads these declarations, and exports
 * each under the name that follows "entry_". */
#ifndef STANDARD_SCALAR_ENTRIES_H
#define STANDARD_SCALAR_ENTRIES_H

void entry_srotg_(float *a, float *b, float *c, float *s);
void entry_drotg_(double *a, double *b, double *c, double *s);
void entry_crotg_(void *a, void *b, float *c, void *s);
void entry_zrotg_(void *a, void *b, double *c, void *s);
void entry_srotmg_(float *d1, float *d2, float *x1, const float *y1, float *param);
void entry_drotmg_(double *d1, double *d2, double *x1, const double *y1, double *param);
void entry_cblas_srotg(float *a, float *b, float *c, float *s);
void entry_cblas_drotg(double *a, double *b, double *c, double *s);
void entry_cblas_crotg(void *a, void *b, float *c, void *s);
void entry_cblas_zrotg(void *a, void *b, double *c, void *s);
void entry_cblas_srotmg(float *d1, float *d2, float *x1, float y1, float *param);
void entry_cblas_drotmg(double *d1, double *d2, double *x1, double y1, double *param);

float entry_scabs1_(const void *z);
double entry_dcabs1_(const void *z);
void entry_scabs1sub_(const void *z, float *result);
void entry_dcabs1sub_(const void *z, double *result);
float entry_cblas_scabs1(const void *z);
double entry_cblas_dcabs1(const void *z);
int entry_lsame_(const char *a, const char *b);
void entry_xerbla_array_(const char *routine, const int *length, const int *position);

#endif
