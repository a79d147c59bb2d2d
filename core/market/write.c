#include "market/market.h"

#include "base/numbers.h"
#include "base/replace.h"
#include "market/check.h"
#include "market/conventions.h"
#include "market/gzip.h"
#include "market/value.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

/* One write for the line, so that errno is still that write's if it fails. */
static bool write_entry(FILE *file, const header *h, position p, value v, bool is_wide) {
    char line[4 * sizeof(spelling)], *end = line;
    if (!h->is_array)
        end += sprintf(end, "%" PRId64 " %" PRId64 " ", p.row + 1, p.col + 1);
    if (h->field == MARKET_INTEGER)
        end += sprintf(end, "%.0f ", number_of(v.real, is_wide));
    if (h->field == MARKET_VALUES)
        end += sprintf(end, "%s ", spell_real(v.real, is_wide).text);
    if (h->is_complex)
        end += sprintf(end, "%s ", spell_real(v.imaginary, is_wide).text);
    return fprintf(file, "%.*s\n", (int)(end - line) - 1, line) >= 0;
}

/* Gives 0 or an errno. */
static int write_text(FILE *file, const market_matrix *m, const header *h) {
    bool is_written = write_header(file, h);
    for (int64_t at = 0; is_written && at < m->count; at++) {
        const position p = position_of(m, at);
        if (is_stored(h, p))
            is_written = write_entry(file, h, p, value_at(m, at), is_double(m->type));
    }
    return is_written ? 0 : errno;
}

static int write_gzip(FILE *file, const market_matrix *m, const header *h) {
    FILE *text = gzip_writer(file);
    if (!text)
        return errno;
    const int problem = write_text(text, m, h);
    return fclose(text) != 0 && !problem ? errno : problem;
}

static bmx_status write_file(const char *path, const market_matrix *m, const header *h) {
    replacement out;
    if (!replace_begin(&out, path))
        return stream_failure(path, 0, "write", errno);
    const char *suffix = strrchr(path, '.');
    const bool is_gzip = suffix && strcasecmp(suffix, ".gz") == 0;
    const int problem = (is_gzip ? write_gzip : write_text)(out.file, m, h);
    if (problem) {
        replace_abandon(&out);
        return stream_failure(path, 0, "write", problem);
    }
    return replace_commit(&out) ? BMX_OK : stream_failure(path, 0, "write", errno);
}

bmx_status market_write(const char *path, const market_matrix *m, market_field field,
                        market_symmetry symmetry) {
    header h;
    const conventions before = use_plain_conventions();
    bmx_status status = check_matrix(m, field, symmetry, &h);
    if (status == BMX_OK)
        status = write_file(path, m, &h);
    else
        locate_error(path, 0);
    restore_conventions(&before);
    return status;
}
