#include "market/lines.h"

#include "market/gzip.h"
#include "market/market.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK = 1 << 16, LONGEST_SHOWN_PATH = 256 };

void locate_error(const char *path, int64_t line) {
    char place[24] = "";
    if (line > 0)
        snprintf(place, sizeof place, ":%" PRId64, line);
    /* A long path must leave room for the cause. */
    const size_t length = strlen(path);
    const size_t cut = length > LONGEST_SHOWN_PATH ? length - LONGEST_SHOWN_PATH : 0;
    set_error(BMX_ERR_FILE, "%s%s%s: %s", cut ? "..." : "", path + cut, place, bmx_error());
}

bmx_status stream_failure(const char *path, int64_t line, const char *action, int code) {
    return fail_in(path, line, code == ENOMEM ? BMX_ERR_OUT_OF_MEMORY : BMX_ERR_FILE,
                   "cannot %s: %s", action, stream_problem(code));
}

shown_word shown(const char *word) {
    shown_word out = {""};
    char *at = out.text;
    for (; *word && at + sizeof "\\xff..." <= out.text + sizeof out.text; word++)
        at += sprintf(at, *word >= ' ' && *word <= '~' ? "%c" : "\\x%02x", (unsigned char)*word);
    if (*word)
        memcpy(at, "...", sizeof "...");
    return out;
}

static void refill(lines *in) {
    const size_t kept = (size_t)(in->end - in->next);
    in->next = memmove(in->buffer, in->next, kept);
    const size_t added = fread(in->buffer + kept, 1, CHUNK, in->text);
    in->end = in->buffer + kept + added;
    *in->end = '\0';
    in->is_drained = added < CHUNK;
    in->problem = ferror(in->text) ? errno : 0;
}

static bool starts_like_utf16(const lines *in) {
    const char *text = in->next;
    return in->end - text >= 2 &&
           (!text[0] != !text[1] || !memcmp(text, "\xff\xfe", 2) || !memcmp(text, "\xfe\xff", 2));
}

bmx_status open_lines(lines *in, const char *path) {
    *in = (lines){.path = path, .file = fopen(path, "re")};
    if (!in->file)
        return stream_failure(path, 0, "open", errno);
    const int first = ungetc(getc(in->file), in->file);
    if (ferror(in->file))
        return stream_failure(path, 0, "read", errno);
    in->text = first == GZIP_FIRST_BYTE ? gzip_reader(in->file) : in->file;
    if (!in->text)
        return stream_failure(path, 0, "read", errno);
    in->next = in->end = in->buffer = malloc(MARKET_LONGEST_LINE + CHUNK + 1);
    if (!in->buffer)
        return stream_failure(path, 0, "read", ENOMEM);
    refill(in);
    if (starts_like_utf16(in))
        return fail_in(path, 1, BMX_ERR_FILE, "this looks like UTF-16: save it as UTF-8 or ASCII");
    if (strncmp(in->next, "\xef\xbb\xbf", 3) == 0)
        in->next += 3;
    return BMX_OK;
}

void close_lines(lines *in) {
    if (in->text && in->text != in->file)
        fclose(in->text);
    if (in->file)
        fclose(in->file);
    free(in->buffer);
}

/* Passes over zeros, with which tapes and object stores fill the last block. True if nothing
 * follows them. */
static bool skip_padding(lines *in) {
    for (;; refill(in)) {
        while (in->next < in->end && *in->next == '\0')
            in->next++;
        if (in->next < in->end || in->is_drained)
            return in->next == in->end;
    }
}

bmx_status next_line(lines *in) {
    char *stop;
    in->number++;
    for (;; refill(in)) {
        if (in->is_after_return && in->next < in->end) {
            in->next += *in->next == '\n';
            in->is_after_return = false;
        }
        stop = in->next + strcspn(in->next, "\r\n");
        if (stop - in->next > MARKET_LONGEST_LINE)
            return malformed(in, "the line is longer than the limit of %d bytes",
                             MARKET_LONGEST_LINE);
        if (stop < in->end || in->is_drained)
            break;
    }
    if (stop < in->end && *stop == '\0') {
        /* Zeros within a line may have taken the place of a number's last digits. */
        if (stop > in->next || !skip_padding(in))
            return malformed(in, "a NUL byte: the file is damaged, or is not text (unpack a tar, "
                                 "zip, bzip2 or xz archive first)");
        stop = in->end;
    }
    if (stop == in->end && in->problem)
        return stream_failure(in->path, in->number, "read", in->problem);
    in->rest = in->next < in->end ? in->next : NULL;
    /* What is missing at the end is reported on the last line that there is. */
    in->number -= !in->rest && in->number > 1;
    in->is_after_return = *stop == '\r';
    in->next = stop + (stop < in->end);
    *stop = '\0';
    return BMX_OK;
}

static bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\f' || c == '\v';
}

static bool has_words(lines *in) {
    while (is_blank(*in->rest))
        in->rest++;
    return *in->rest && *in->rest != '%';
}

bmx_status next_line_with_words(lines *in) {
    do
        TRY(next_line(in));
    while (in->rest && !has_words(in));
    return BMX_OK;
}

const char *next_word(lines *in) {
    if (!has_words(in))
        return NULL;
    char *word = in->rest, *stop = word;
    while (*stop > ' ' || (*stop && !is_blank(*stop)))
        stop++;
    in->rest = stop + is_blank(*stop);
    *stop = '\0';
    return word;
}
