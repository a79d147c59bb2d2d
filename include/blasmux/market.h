/* Matrix Market files. Either format loads as either kind of matrix, and so does gzip data. A path
 * that ends in .gz is written compressed. What is saved loads again bit for bit. */
#ifndef BLASMUX_MARKET_H
#define BLASMUX_MARKET_H

#include <blasmux/sparse.h>

#ifdef __cplusplus
extern "C" {
#endif

/* `type` is one of the four floating types; 0 gives BMX_F64, or BMX_CF64 for a complex file.
 * Symmetry is expanded, and duplicates are summed. A CSR matrix has base 0; an `index_type` of 0
 * gives the narrowest that fits. A malformed file gives BMX_ERR_FILE, with the line in the message.
 * A header that promises more than fits in memory gives BMX_ERR_OUT_OF_MEMORY at once. */
BMX_API bmx_status bmx_market_load_csr(const char *path, bmx_type type, bmx_type index_type,
                                       bmx_csr **made);
BMX_API bmx_status bmx_market_load(const char *path, bmx_type type, bmx_mat *mat);

/* At most one field and one symmetry, or-ed together; 0 is a general matrix of real or complex
 * values. */
typedef int32_t bmx_file_form;
enum {
    BMX_FILE_INTEGER = 1,
    BMX_FILE_PATTERN = 2,
    BMX_FILE_SYMMETRIC = 16,
    BMX_FILE_SKEW_SYMMETRIC = 32,
    BMX_FILE_HERMITIAN = 64
};

/* In coordinate format, and a general Mat in array format. A form that the matrix does not have is
 * refused. The file appears whole or not at all, and an earlier one survives a failure. */
BMX_API bmx_status bmx_market_save_csr(const char *path, const bmx_csr *a, bmx_file_form form);
BMX_API bmx_status bmx_market_save(const char *path, bmx_mat mat, bmx_file_form form);

#ifdef __cplusplus
}
#endif
#endif
