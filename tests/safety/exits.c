/* exits queued    returns from main with work in a queue
 * exits handlers  calls BLAS from exit handlers, one older than the first call and one newer
 * exits late      makes its first call from an exit handler */
#include "product.h"

static void multiply(void) {
    check_product(100);
    puts("multiplied");
}

int main(int argc, char **argv) {
    REQUIRE(argc == 2);
    if (strcmp(argv[1], "queued") == 0) {
        abandon_work();
        return EXIT_SUCCESS;
    }
    atexit(multiply);
    if (strcmp(argv[1], "handlers") == 0) {
        multiply();
        atexit(multiply);
    }
    return EXIT_SUCCESS;
}
