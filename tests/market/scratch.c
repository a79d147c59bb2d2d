#include "scratch.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* In memory, since each file that is written waits for fsync. */
static char folder[] = "/dev/shm/blasmux-market-XXXXXX";

int enter_scratch(void **state __attribute__((unused))) {
    return mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_one(const char *path, const struct stat *status __attribute__((unused)),
                      int kind __attribute__((unused)), struct FTW *place __attribute__((unused))) {
    return remove(path);
}

int leave_scratch(void **state __attribute__((unused))) {
    return nftw(folder, remove_one, 4, FTW_DEPTH | FTW_PHYS);
}

void put_bytes(const char *path, const char *bytes, size_t size) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

void put_text(const char *path, const char *text) {
    put_bytes(path, text, strlen(text));
}

char *contents(const char *path, size_t *size) {
    static char bytes[1 << 16];
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    const size_t length = fread(bytes, 1, sizeof bytes - 1, file);
    assert_true(feof(file));
    fclose(file);
    bytes[length] = '\0';
    if (size)
        *size = length;
    return bytes;
}
