#include "keep/watch.h"

#include "base/error.h"
#include "base/fork.h"
#include "base/loader.h"
#include "elf/imports.h"
#include "keep/uffd.h"
#include "observe/files.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

pthread_mutex_t keep_lock = PTHREAD_MUTEX_INITIALIZER;

/* The program may close it, and have the number for a file of its own. */
typedef struct {
    int number;
    dev_t device;
    ino_t inode;
} descriptor;

static descriptor faults = {.number = -1}, pagemap = {.number = -1};
static pid_t owner; /* in a child they describe the parent */
static int64_t era;
static bool is_off;
static atomic_bool has_begun;

static descriptor descriptor_of(int number) {
    struct stat status = {0};
    return (descriptor){fstat(number, &status) == 0 ? number : -1, status.st_dev, status.st_ino};
}

static bool is_ours(const descriptor *d) {
    const descriptor now = descriptor_of(d->number);
    return now.number >= 0 && now.device == d->device && now.inode == d->inode;
}

static bool are_open(void) {
    return owner == getpid() && is_ours(&faults) && is_ours(&pagemap);
}

/* That lifts all protection. */
static void close_descriptors(void) {
    if (is_ours(&faults))
        close(faults.number);
    if (is_ours(&pagemap))
        close(pagemap.number);
    faults.number = pagemap.number = -1;
    era++;
}

static void close_in_child(bool is_child) {
    if (is_child)
        close_descriptors();
}

/* A mapping can have only one userfaultfd, so we give way to the program's. */
static int guarded_ioctl(int file, unsigned long request, void *argument) {
    if ((unsigned)request == (unsigned)UFFDIO_REGISTER) {
        KEEP_ERRNO;
        UNCANCELLABLE;
        LOCKED(&keep_lock);
        if (!is_off)
            notice(
                "BLASMUX_KEEP: the program uses userfaultfd itself, so nothing is kept any more");
        is_off = true;
        close_descriptors();
    }
    return ioctl(file, request, argument);
}

void *watch_import(const char *name, void *current, void *context) {
    (void)current;
    (void)context;
    return has_begun && strcmp(name, "ioctl") == 0 ? (void *)guarded_ioctl : NULL;
}

static bool guard_object(const elf_object *object, void *context) {
    if (!object_holds(object, (const void *)guarded_ioctl))
        rebind_imports(object, watch_import, context);
    return false;
}

static void guard_objects(void *context) {
    if (!atomic_exchange(&has_begun, true))
        visit_objects(guard_object, context);
}

void begin_watching(void) {
    if (!has_begun)
        with_loader_lock(guard_objects, NULL);
}

static bool open_descriptors(void) {
    struct uffdio_api api = {.api = UFFD_API, .features = WP_UNPOPULATED | WP_ASYNC};
    close_descriptors();
    owner = getpid();
    faults = descriptor_of(make_private((int)syscall(SYS_userfaultfd, O_CLOEXEC | USER_MODE_ONLY)));
    return faults.number >= 0 && ioctl(faults.number, UFFDIO_API, &api) == 0 &&
           (pagemap = descriptor_of(open_private("/proc/self/pagemap", O_RDONLY))).number >= 0;
}

bool can_watch(void) {
    if (is_off || are_open())
        return !is_off;
    is_off = !open_descriptors();
    if (is_off) {
        notice("BLASMUX_KEEP needs userfaultfd, from Linux 6.7 or later: %s. Nothing is kept",
               strerror(errno));
        close_descriptors();
    }
    return !is_off;
}

__attribute__((constructor)) static void join_fork(void) {
    on_fork(FORK_KEEP, &keep_lock, NULL, close_in_child);
}

static size_t length_of(byte_range r) {
    return r.end > r.start ? (size_t)(r.end - r.start) : 0;
}

static byte_range common_part(byte_range a, byte_range b) {
    return (byte_range){a.start > b.start ? a.start : b.start, a.end < b.end ? a.end : b.end};
}

static const char *page_of(const char *byte) {
    return byte - (uintptr_t)byte % (uintptr_t)getpagesize();
}

static const char *next_page(const char *byte) {
    return page_of(byte + getpagesize() - 1);
}

static struct uffdio_range kernel_range(byte_range r) {
    return (struct uffdio_range){(uintptr_t)r.start, length_of(r)};
}

/* The bytes in the first run of pages that pass the scan's masks. */
static size_t first_run(byte_range pages, page_scan scan) {
    page_run run = {0};
    scan.size = sizeof scan;
    scan.start = (uintptr_t)pages.start;
    scan.end = (uintptr_t)pages.end;
    scan.runs = (uintptr_t)&run;
    scan.max_runs = 1;
    scan.wanted = IS_WATCHED;
    return length_of(pages) > 0 && ioctl(pagemap.number, SCAN_PAGES, &scan) == 1
               ? run.end - run.start
               : 0;
}

/* It asks for the pages that are well, since some kernels leave a hole out of those that are not.
 */
static bool are_all(byte_range pages, bool must_be_unwritten) {
    const page_scan well = {.inverted = IS_WRITTEN,
                            .all_of = IS_WATCHED | (must_be_unwritten ? IS_WRITTEN : 0),
                            .any_of = must_be_unwritten ? IS_PRESENT | IS_SWAPPED : 0};
    return first_run(pages, well) == length_of(pages);
}

static bool set_protection(byte_range pages, bool is_on) {
    struct uffdio_writeprotect change = {kernel_range(pages),
                                         is_on ? UFFDIO_WRITEPROTECT_MODE_WP : 0};
    return ioctl(faults.number, UFFDIO_WRITEPROTECT, &change) == 0;
}

/* Fails if they have another's userfaultfd, and changes nothing if they have ours. */
static bool register_pages(byte_range pages) {
    struct uffdio_register request = {kernel_range(pages), .mode = UFFDIO_REGISTER_MODE_WP};
    return ioctl(faults.number, UFFDIO_REGISTER, &request) == 0;
}

/* Registering a part of a mapping would split it, and the program's own mremap would fail. */
static bool protect(byte_range pages, void (*before_adding)(byte_range)) {
    const bool is_registered = are_all(pages, false);
    const byte_range whole = is_registered ? pages : mappings_of(pages);
    if (!is_registered)
        before_adding(whole);
    return whole.start && register_pages(whole) && set_protection(pages, true);
}

static byte_range end_of(const watch *w, int which) {
    return which ? (byte_range){w->pages.end, w->bytes.end}
                 : (byte_range){w->bytes.start, w->pages.start};
}

static char *copy_of_end(const watch *w, int which) {
    return w->ends + (which ? length_of(end_of(w, 0)) : 0);
}

bool start_watch(watch *w, byte_range bytes, void (*before_adding)(byte_range)) {
    byte_range pages = {next_page(bytes.start), page_of(bytes.end)};
    if (length_of(pages) == 0)
        pages.start = pages.end = bytes.end;
    if (!can_watch() || (length_of(pages) > 0 && !protect(pages, before_adding)))
        return false;
    *w = (watch){bytes, pages, malloc(length_of(bytes) - length_of(pages) + 1), era};
    for (int which = 0; w->ends && which < 2; which++)
        memcpy(copy_of_end(w, which), end_of(w, which).start, length_of(end_of(w, which)));
    return w->ends;
}

static bool is_live(const watch *w) {
    return w->ends && w->era == era && are_open();
}

bool have_pages_changed(const watch *w) {
    return !is_live(w) || !are_all(w->pages, true);
}

bool was_rewritten(const watch *w) {
    const page_scan written = {.max_pages = 1, .all_of = IS_WATCHED | IS_WRITTEN | IS_PRESENT};
    return is_live(w) && first_run(w->pages, written) > 0;
}

bool has_changed(const watch *w, byte_range part) {
    if (!is_live(w))
        return true;
    for (int which = 0; which < 2; which++) {
        const byte_range end = end_of(w, which), shared = common_part(end, part);
        if (length_of(shared) > 0 &&
            memcmp(shared.start, copy_of_end(w, which) + (shared.start - end.start),
                   length_of(shared)) != 0)
            return true;
    }
    return !are_all(common_part(w->pages, (byte_range){page_of(part.start), next_page(part.end)}),
                    true);
}

/* Without this, each page's next write would cost a fault. */
void end_watch(watch *w) {
    if (is_live(w) && length_of(w->pages) > 0 && are_all(w->pages, false) &&
        register_pages(w->pages))
        set_protection(w->pages, false);
    free(w->ends);
    w->ends = NULL;
}
