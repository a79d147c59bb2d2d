/* Between Matrix Market's lists and our matrices. */
#include "sparse/files.h"

#include "base/memory.h"
#include "routine/host.h"
#include "sparse/csr.h"

#include <blasmux/market.h>

#include <stdlib.h>
#include <string.h>

static bmx_status read_file(const char *path, bmx_type type, const market_check *check,
                            const void *out, market_matrix *m) {
    *m = (market_matrix){0};
    REFUSE_IF(!path || !out, "%s is NULL", path ? "the last argument" : "path");
    REFUSE_IF(type != 0 && !is_floating(type), "type is %s, but must be one of BLAS's four, or 0",
              type_name(type));
    return market_read_checked(path, type, check, m);
}

/* Of the list that the reader makes. */
static double list_bytes(const market_matrix *m) {
    return (double)(m->count * (size_of(m->type) + (m->is_array ? 0 : 2 * size_of(BMX_I64))));
}

static bmx_type index_type_for(bmx_type asked, int64_t entries) {
    return asked ? asked : entries > INT32_MAX ? BMX_I64 : BMX_I32;
}

double csr_bytes(const market_matrix *promised, bmx_type index_type) {
    const int64_t entries = promised->is_array ? 0 : promised->count;
    const int64_t index_size = size_of(index_type_for(index_type, entries));
    return (double)(promised->rows * index_size + entries * (index_size + size_of(promised->type)));
}

static bmx_status add_indices(market_matrix *m) {
    const double bytes = (double)m->count * 2 * sizeof *m->row;
    TRY(check_memory((memory_need){bytes, bytes}, "a list of %ld entries", m->count));
    m->row = malloc(((size_t)m->count + 1) * sizeof *m->row);
    m->col = malloc(((size_t)m->count + 1) * sizeof *m->col);
    return m->row && m->col
               ? BMX_OK
               : fail(BMX_ERR_OUT_OF_MEMORY, "no host memory for %ld entries", m->count);
}

static bmx_operand list_of(void *buffer, bmx_type type, int64_t count) {
    return dense_operand(buffer, type, count, 1, count);
}

/* An array's zeros are no entries. */
static bmx_status list_nonzeros(market_matrix *m) {
    const bmx_operand values = list_of(m->values, m->type, m->count);
    m->count = 0;
    for (int64_t at = 0; at < values.rows; at++)
        m->count += element_at(&values, at, 0) != 0;
    TRY(add_indices(m));
    m->count = 0;
    for (int64_t at = 0; at < values.rows; at++)
        if (element_at(&values, at, 0) != 0) {
            m->row[m->count] = at % m->rows;
            m->col[m->count] = at / m->rows;
            memmove(host_address(&values, m->count++, 0), host_address(&values, at, 0),
                    (size_t)size_of(m->type));
        }
    return BMX_OK;
}

static bmx_status csr_of_file(market_matrix *m, bmx_type index_type, bmx_csr **a) {
    if (m->is_array)
        TRY(list_nonzeros(m));
    const triplets listed = {list_of(m->row, BMX_I64, m->count), list_of(m->col, BMX_I64, m->count),
                             list_of(m->values, m->type, m->count), 0};
    TRY(csr_create(m->rows, m->cols, 0, index_type_for(index_type, m->count), a));
    return fill_from_triplets(*a, &listed);
}

typedef struct {
    bmx_type index_type;
    const market_check *callers;
} csr_request;

static bmx_status check_csr_header(const market_matrix *m, const void *data) {
    const csr_request *asked = data;
    const double bytes = list_bytes(m) + sorting_bytes(m->rows, m->is_array ? 0 : m->count) +
                         csr_bytes(m, asked->index_type);
    if (asked->callers)
        TRY(asked->callers->check(m, asked->callers->data));
    return check_memory((memory_need){bytes, bytes}, "reading %ld rows and %ld entries", m->rows,
                        m->count);
}

bmx_status load_csr(const char *path, bmx_type type, bmx_type index_type, const market_check *check,
                    bmx_csr **made) {
    const market_check fits = {check_csr_header, &(csr_request){index_type, check}};
    market_matrix m;
    bmx_csr *a = NULL;
    bmx_status status = read_file(path, type, &fits, made, &m);
    if (status == BMX_OK)
        status = blame(path, csr_of_file(&m, index_type, &a));
    market_free(&m);
    return csr_deliver(status, a, made);
}

bmx_status bmx_market_load_csr(const char *path, bmx_type type, bmx_type index_type,
                               bmx_csr **made) {
    return blame(__func__, load_csr(path, type, index_type, NULL, made));
}

static bmx_status check_dense_header(const market_matrix *m, const void *unused) {
    const double bytes =
        list_bytes(m) + (double)m->rows * (double)m->cols * (double)size_of(m->type);
    (void)unused;
    return check_memory((memory_need){bytes, bytes}, "a dense %ld x %ld matrix", m->rows, m->cols);
}

static bmx_status mat_of_file(const market_matrix *m, bmx_mat *mat) {
    const bmx_operand values = list_of(m->values, m->type, m->count);
    void *data;
    TRY(make_mat(m->type, BMX_COL_MAJOR, m->rows, m->cols, NULL, m->rows, OWNED, mat));
    TRY(bmx_host(*mat, BMX_WRITE, &data));
    const bmx_operand dense = view_of(mat, data);
    if (m->is_array && m->count > 0)
        memcpy(data, m->values, (size_t)(m->count * size_of(m->type)));
    for (int64_t at = 0; !m->is_array && at < m->count; at++) {
        const double complex so_far = element_at(&dense, m->row[at], m->col[at]),
                             value = element_at(&values, at, 0);
        set_element(&dense, m->row[at], m->col[at], so_far == 0 ? value : so_far + value);
    }
    return BMX_OK;
}

bmx_status bmx_market_load(const char *path, bmx_type type, bmx_mat *mat) {
    market_matrix m;
    if (mat)
        *mat = (bmx_mat){0};
    bmx_status status = read_file(path, type, &(market_check){check_dense_header, NULL}, mat, &m);
    if (status == BMX_OK)
        status = blame(path, mat_of_file(&m, mat));
    market_free(&m);
    return blame(__func__, status);
}

/* The values are read into the list, in the order of `from`'s columns. */
static bmx_status write_file(const char *path, market_matrix *m, bmx_mat from, bmx_file_form form) {
    const int field = form % BMX_FILE_SYMMETRIC, flag = form - field;
    const int symmetry = flag == BMX_FILE_HERMITIAN ? MARKET_HERMITIAN : flag / BMX_FILE_SYMMETRIC;
    REFUSE_IF(!path, "path is NULL");
    REFUSE_IF(form < 0 || field > MARKET_PATTERN ||
                  (flag > BMX_FILE_SKEW_SYMMETRIC && flag != BMX_FILE_HERMITIAN),
              "form is %d, which is not one field and one symmetry", form);
    REFUSE_IF(!is_floating(m->type), "mat is %s, but must have one of BLAS's four types",
              type_name(m->type));
    if (!(m->values = malloc((size_t)((m->count + 1) * size_of(m->type)))))
        return fail(BMX_ERR_OUT_OF_MEMORY, "no host memory for %ld entries", m->count);
    TRY(bmx_read(from, BMX_COL_MAJOR, m->values, from.rows));
    return market_write(path, m, (market_field)field, (market_symmetry)symmetry);
}

static bmx_status save_csr(const char *path, const bmx_csr_parts *p, bmx_file_form form,
                           market_matrix *m) {
    bmx_operand offsets, columns;
    *m = (market_matrix){p->rows, p->cols, p->entries, .type = p->values.type};
    TRY(read_vector(p->offsets, "a's offsets", &offsets));
    TRY(read_vector(p->columns, "a's columns", &columns));
    TRY(add_indices(m));
    for (int64_t row = 0, at = 0; row < p->rows; row++)
        for (; at < index_at(&offsets, row + 1) - p->base; at++) {
            m->row[at] = row;
            m->col[at] = index_at(&columns, at) - p->base;
        }
    return write_file(path, m, p->values, form);
}

bmx_status bmx_market_save_csr(const char *path, const bmx_csr *a, bmx_file_form form) {
    market_matrix m = {0};
    const bmx_status status =
        a ? save_csr(path, &a->parts, form, &m) : fail(BMX_ERR_ARGUMENT, "a is NULL");
    market_free(&m);
    return blame(__func__, status);
}

bmx_status bmx_market_save(const char *path, bmx_mat mat, bmx_file_form form) {
    storage *s;
    bmx_operand view;
    TRY(blame(__func__, resolve(&mat, "mat", &s, &view)));
    market_matrix m = {mat.rows, mat.cols, mat.rows * mat.cols, .type = mat.type, .is_array = true};
    const bmx_status status = write_file(path, &m, mat, form);
    market_free(&m);
    return blame(__func__, status);
}
