#include "observe/ledger.h"

#include "base/text.h"
#include "routine/routine.h"

#include <stdio.h>
#include <stdlib.h>

static void add(_Atomic double *total, double amount) {
    double seen = *total;
    while (!atomic_compare_exchange_weak(total, &seen, seen + amount))
        continue;
}

static device_totals *column_for(ledger *book, const char *backend, int device) {
    uint64_t key = (uint64_t)device + 2;
    for (const char *letter = backend; *letter; letter++)
        key = key * 131 + (unsigned char)*letter;
    for (device_totals *column = book->devices; column < book->devices + LEDGER_DEVICES; column++) {
        uint64_t found = column->key;
        if (found == 0 && atomic_compare_exchange_strong(&column->key, &found, key)) {
            snprintf(column->backend, sizeof column->backend, "%s", backend);
            column->device = device;
            return column;
        }
        if (found == key)
            return column;
    }
    return NULL;
}

void ledger_add(ledger *book, int variant, const profile_row *row) {
    device_totals *column = column_for(book, row->backend, row->device);
    if (!column)
        return;
    totals *sums = &column->by_variant[variant];
    add(&sums->calls, row->calls);
    add(&sums->seconds, row->seconds);
    add(&sums->flops, row->flops);
    add(&sums->bytes, row->bytes);
}

static int costlier_first(const void *a, const void *b) {
    const profile_row *first = a, *second = b;
    return (first->seconds < second->seconds) - (first->seconds > second->seconds);
}

int ledger_rows(const ledger *book, const profile_row **rows) {
    static profile_row found[LEDGER_DEVICES * BMX_VARIANTS];
    size_t count = 0;
    for (const device_totals *column = book->devices; column < book->devices + LEDGER_DEVICES;
         column++)
        for (int variant = 0; variant < BMX_VARIANTS; variant++) {
            const totals *sums = &column->by_variant[variant];
            if (sums->calls > 0)
                found[count++] =
                    (profile_row){routine_name(BMX_ROUTINE_OF(variant), BMX_TYPE_OF(variant)),
                                  column->backend,
                                  column->device,
                                  sums->calls,
                                  sums->seconds,
                                  sums->flops,
                                  sums->bytes};
        }
    qsort(found, count, sizeof *found, costlier_first);
    *rows = found;
    return (int)count;
}

void put_place(FILE *file, const profile_row *row) {
    fprintf(file, "{\"routine\":\"%s\",\"backend\":", row->routine);
    put_json_string(file, row->backend);
    fprintf(file, row->device < 0 ? ",\"device\":\"none\"" : ",\"device\":%d", row->device);
}

void put_profile(FILE *file, const ledger *book) {
    const profile_row *rows;
    const int count = ledger_rows(book, &rows);
    const locale_t before = uselocale(plain_locale());
    for (const profile_row *row = rows; row < rows + count; row++) {
        put_place(file, row);
        fprintf(file, ",\"calls\":%.0f,\"seconds\":%.9f,\"gflops\":%.6g,\"bytes_moved\":%.0f}\n",
                row->calls, row->seconds, gflops_of(row), row->bytes);
    }
    uselocale(before);
}
