#include "binding/thunks.h"

/* Generated. Each is by variant. */
extern const bmx_function *const thunk_targets[SPELLINGS];

HIDDEN extern char thunk_code[];

HIDDEN struct {
    const binding *binding;
    bmx_function target;
} thunk_data[THUNKS + 1];

void *thunk_for(const binding *b, int variant) {
    static uint16_t numbers[MAX_BINDINGS][BMX_VARIANTS]; /* from 1 */
    static uint16_t used;
    uint16_t *number = &numbers[b->number][variant];
    if (!*number && used < THUNKS) {
        thunk_data[used].binding = b;
        thunk_data[used].target = thunk_targets[b->spelling][variant];
        *number = ++used;
    }
    return *number ? thunk_code + (size_t)(*number - 1) * THUNK_BYTES : NULL;
}
