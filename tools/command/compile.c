/* blasmux compile: a driver keeps the kernels that it has built, so running each routine fills its
 * cache. */
#include "command.h"
#include "suite/lapack.h"
#include "suite/ways.h"

#include <stdlib.h>

/* Some flags and sizes have kernels of their own. */
enum { CASES = 6, SMALL = 5, LARGE = 140 };

static void run_variant(bmx_ctx *ctx, int variant) {
    for (int number = 0; number < CASES; number++) {
        problem p;
        draw_problem(&p, BMX_ROUTINE_OF(variant), BMX_TYPE_OF(variant), 1, 7 * number,
                     number % 2 ? LARGE : SMALL);
        if (!fill_problem(&p, false))
            refuse("no memory left");
        const bmx_status status =
            run_problem(&p, number % 3 == 2 ? BY_MATS_WITH_SCALARS : BY_MATS, ctx);
        free_problem(&p);
        if (status != BMX_ERR_UNSUPPORTED)
            must(status);
    }
}

/* The routines that the native API lacks need no other kernels. */
static void run_lapack_variant(bmx_ctx *ctx, int variant) {
    for (int number = 0; number < CASES; number++) {
        lapack_problem p;
        double seconds;
        if (!fill_lapack(&p,
                         draw_lapack(BMX_ROUTINE_OF(variant), BMX_TYPE_OF(variant), 1, number,
                                     number % 2 ? LARGE : SMALL),
                         1))
            refuse("no memory left");
        const bmx_status status = run_on_mats(&p, ctx, BMX_COL_MAJOR, &seconds);
        free_lapack(&p);
        if (status != BMX_ERR_UNSUPPORTED)
            must(status);
    }
}

static void compile_for(const char *name, const bool chosen[BMX_VARIANTS]) {
    const double start = seconds_now();
    bmx_ctx *ctx;
    raw_device d;
    int count = 0;
    must(bmx_open(name, &ctx));
    must(bmx_private_device(ctx, &d));
    for (int variant = 0; variant < BMX_VARIANTS; variant++) {
        if (!chosen[variant] || !has_precision_for(d.info, variant))
            continue;
        show_progress("%s: %s", d.label,
                      routine_name(BMX_ROUTINE_OF(variant), BMX_TYPE_OF(variant)));
        (routine_table[BMX_ROUTINE_OF(variant)].form == FORM_LAPACK ? run_lapack_variant
                                                                    : run_variant)(ctx, variant);
        count++;
    }
    show_progress("%s", "");
    printf("%s (%s): %d routines are ready, after %.0f s\n", d.label, d.info->name, count,
           seconds_now() - start);
    must(bmx_close(ctx));
}

static int compile(int argc, char **argv) {
    static const struct option options[] = {{"routine", required_argument, NULL, 'r'},
                                            {"type", required_argument, NULL, 't'},
                                            {NULL, 0, NULL, 0}};
    bool chosen[BMX_VARIANTS] = {false};
    const char *types = "sdcz", *name;
    for (int option; (option = next_option(argc, argv, "", options)) != -1;)
        if (option == 'r')
            mark_routine_list(optarg, chosen);
        else
            types = optarg;
    keep_types(types, chosen);
    for (int word = optind; word < argc || word == optind; word++)
        for (int at = 0;
             must(bmx_private_member(argv[word] ? argv[word] : "opencl", at, &name)), name; at++)
            compile_for(name, chosen);
    return EXIT_SUCCESS;
}

const subcommand compile_command = {
    "compile", "compile the OpenCL kernels ahead of their first use",
    "usage: blasmux compile [BACKEND...] [OPTION...]\n\n"
    "Runs each routine on the backends (default opencl), so that the driver's own cache has its\n"
    "kernels. All of them can take several minutes.\n\n"
    "  --routine LIST  only these, such as dgemm,trsm\n"
    "  --type LETTERS  only these of s, d, c and z\n\n"
    "example: blasmux compile opencl:gpu --type d\n",
    compile};
