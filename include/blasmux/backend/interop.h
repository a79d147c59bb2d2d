/* The program's own queues and memory, by the vendor's handles.
 * Part of backend.h, and like it outside the compatibility promise. */
#ifndef BLASMUX_BACKEND_INTEROP_H
#define BLASMUX_BACKEND_INTEROP_H

#include <blasmux/backend/queue.h>

typedef struct bmx_interop_table {
    /* The device of a queue: *index, which starts as the default, is as `find` counts. *instance is
     * for `describe` and `open`, and differs where the queue cannot share our buffers. */
    bmx_status (*find_queue)(void *handle, int *index, int *instance);
    /* Makes an empty queue use *handle, or its own again if `handle` is NULL. */
    bmx_status (*adopt)(bmx_queue *queue, void *const *handle);
    void *(*handle_of)(bmx_queue *queue);
    /* Whether `buffer` is the device's, and has those elements. */
    bmx_status (*check_buffer)(bmx_device *device, void *buffer, size_t element_size, size_t first,
                               size_t count, bool *is_read_only);
} bmx_interop_table;

#endif
