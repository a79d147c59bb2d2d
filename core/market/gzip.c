#include "market/gzip.h"

#include "base/scoped.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define ZLIB_CONST
#include <zlib.h>

#define ZLIB_FUNCTIONS(X)                                                                          \
    X(inflateInit2_)                                                                               \
    X(inflate) X(inflateReset) X(inflateEnd) X(deflateInit2_) X(deflate) X(deflateEnd)

enum { CHUNK = 1 << 16, GZIP_WINDOW_BITS = MAX_WBITS + 16, MEMORY_LEVEL = 8 };
enum { NO_ZLIB = ELIBACC, CUT_SHORT = ENODATA, CORRUPT = EILSEQ, TRAILING_DATA = EBADMSG };

typedef struct {
    FILE *packed;
    z_stream z;
    bool is_between_members;
    unsigned char chunk[CHUNK];
} gzip;

#define DECLARE(name) __typeof__(name) *(name);
static struct {
    bool is_loaded;
    ZLIB_FUNCTIONS(DECLARE)
} zlib;

static void load_zlib(void) {
    void *library = dlopen("libz.so.1", RTLD_NOW | RTLD_LOCAL);
#define FIND(name) &&(zlib.name = dlsym(library, #name))
    zlib.is_loaded = library ZLIB_FUNCTIONS(FIND);
}

static int fail_with(int code) {
    errno = code;
    return -1;
}

static uInt at_most_a_chunk(size_t size) {
    return size < CHUNK ? (uInt)size : CHUNK;
}

/* Tapes and object stores fill the last block with zeros. False if no input is left. */
static bool skip_padding(gzip *g) {
    for (; g->z.avail_in > 0 && *g->z.next_in == 0; g->z.avail_in--)
        g->z.next_in++;
    return g->z.avail_in > 0;
}

static ssize_t unpack(void *cookie, char *text, size_t size) {
    gzip *g = cookie;
    const uInt room = at_most_a_chunk(size);
    g->z.next_out = (unsigned char *)text;
    g->z.avail_out = room;
    while (g->z.avail_out == room) {
        if (g->z.avail_in == 0) {
            g->z.next_in = g->chunk;
            g->z.avail_in = (uInt)fread(g->chunk, 1, CHUNK, g->packed);
            if (ferror(g->packed))
                return -1;
            if (g->z.avail_in == 0)
                return g->is_between_members ? 0 : fail_with(CUT_SHORT);
        }
        if (g->is_between_members && !skip_padding(g))
            continue;
        if (g->is_between_members && *g->z.next_in != GZIP_FIRST_BYTE)
            return fail_with(TRAILING_DATA);
        const int result = zlib.inflate(&g->z, Z_NO_FLUSH);
        g->is_between_members = result == Z_STREAM_END;
        if (g->is_between_members)
            zlib.inflateReset(&g->z);
        else if (result != Z_OK)
            return fail_with(result == Z_MEM_ERROR ? ENOMEM : CORRUPT);
    }
    return room - g->z.avail_out;
}

static int end_unpacking(void *cookie) {
    gzip *g = cookie;
    zlib.inflateEnd(&g->z);
    free(g);
    return 0;
}

static bool drain(gzip *g, int flush) {
    do {
        g->z.next_out = g->chunk;
        g->z.avail_out = CHUNK;
        zlib.deflate(&g->z, flush);
        const size_t size = CHUNK - g->z.avail_out;
        if (fwrite(g->chunk, 1, size, g->packed) != size)
            return false;
    } while (g->z.avail_out == 0);
    return true;
}

static ssize_t pack(void *cookie, const char *text, size_t size) {
    gzip *g = cookie;
    for (size_t done = 0; done < size; done += CHUNK) {
        g->z.next_in = (const unsigned char *)text + done;
        g->z.avail_in = at_most_a_chunk(size - done);
        if (!drain(g, Z_NO_FLUSH))
            return 0;
    }
    return (ssize_t)size;
}

static int end_packing(void *cookie) {
    gzip *g = cookie;
    g->z.avail_in = 0;
    const bool is_written = drain(g, Z_FINISH);
    zlib.deflateEnd(&g->z);
    free(g);
    return is_written ? 0 : EOF;
}

static gzip *new_gzip(FILE *packed) {
    ONCE(load_zlib);
    if (!zlib.is_loaded) {
        errno = NO_ZLIB;
        return NULL;
    }
    gzip *g = calloc(1, sizeof *g);
    if (g)
        g->packed = packed;
    return g;
}

static FILE *as_stream(gzip *g, int started, const char *mode, cookie_io_functions_t functions) {
    FILE *stream = started == Z_OK ? fopencookie(g, mode, functions) : NULL;
    if (!stream) {
        functions.close(g);
        errno = ENOMEM;
    }
    return stream;
}

FILE *gzip_reader(FILE *packed) {
    gzip *g = new_gzip(packed);
    if (!g)
        return NULL;
    const int started = zlib.inflateInit2_(&g->z, GZIP_WINDOW_BITS, ZLIB_VERSION, sizeof g->z);
    return as_stream(g, started, "r",
                     (cookie_io_functions_t){.read = unpack, .close = end_unpacking});
}

FILE *gzip_writer(FILE *packed) {
    gzip *g = new_gzip(packed);
    if (!g)
        return NULL;
    const int started =
        zlib.deflateInit2_(&g->z, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS, MEMORY_LEVEL,
                           Z_DEFAULT_STRATEGY, ZLIB_VERSION, sizeof g->z);
    return as_stream(g, started, "w", (cookie_io_functions_t){.write = pack, .close = end_packing});
}

const char *stream_problem(int code) {
    switch (code) {
    case NO_ZLIB:
        return "gzip needs zlib, and libz.so.1 cannot be loaded";
    case CUT_SHORT:
        return "the gzip data is cut short";
    case CORRUPT:
        return "the gzip data is corrupt";
    case TRAILING_DATA:
        return "the gzip data is followed by bytes that are neither gzip data nor zeros";
    default:
        return strerror(code);
    }
}
