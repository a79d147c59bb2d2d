/* mpirun -np 4 pdgemm [ORDER [BLOCK]]: ScaLAPACK multiplies across the ranks, and blasmux is each
 * rank's BLAS. Only the link line names it. */
#include <mpi.h>

#include <stdio.h>
#include <stdlib.h>

/* ScaLAPACK installs no header. */
void Cblacs_get(int context, int what, int *value);
void Cblacs_gridinit(int *context, const char *order, int rows, int cols);
void Cblacs_gridinfo(int context, int *rows, int *cols, int *row, int *col);
void Cblacs_gridexit(int context);
int numroc_(const int *n, const int *block, const int *me, const int *first, const int *count);
void descinit_(int *descriptor, const int *m, const int *n, const int *row_block,
               const int *col_block, const int *first_row, const int *first_col, const int *context,
               const int *ld, int *info);
void pdgemm_(const char *transa, const char *transb, const int *m, const int *n, const int *k,
             const double *alpha, const double *a, const int *ia, const int *ja, const int *a_desc,
             const double *b, const int *ib, const int *jb, const int *b_desc, const double *beta,
             double *c, const int *ic, const int *jc, const int *c_desc);

/* This rank's part of one side of the block-cyclic matrices. */
typedef struct {
    int ranks, rank, block, length;
} side;

/* A(i, j) = B(i, j) = weight(i) weight(j), so their product is known exactly. */
static double weight(int index) {
    return index % 7 - 2;
}

static double local_weight(side s, int local) {
    return weight((local / s.block * s.ranks + s.rank) * s.block + local % s.block);
}

static long count_wrong(int n, side rows, side cols, const double *a, const double *c) {
    double inner = 0;
    long wrong = 0;
    for (int at = 0; at < n; at++)
        inner += weight(at) * weight(at);
    for (size_t at = 0; at < (size_t)rows.length * (size_t)cols.length; at++)
        wrong += c[at] != inner * a[at];
    MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
    return wrong;
}

static long multiply(int grid, int n, int block) {
    const int zero = 0, one = 1;
    side rows = {.block = block}, cols = rows;
    Cblacs_gridinfo(grid, &rows.ranks, &cols.ranks, &rows.rank, &cols.rank);
    rows.length = numroc_(&n, &block, &rows.rank, &zero, &rows.ranks);
    cols.length = numroc_(&n, &block, &cols.rank, &zero, &cols.ranks);
    int layout[9], info, ld = rows.length > 0 ? rows.length : 1;
    descinit_(layout, &n, &n, &block, &block, &zero, &zero, &grid, &ld, &info);
    const size_t size = (size_t)ld * (size_t)cols.length;
    double *a = calloc(2 * size + 1, sizeof *a), *c = a + size;
    if (!a) {
        fprintf(stderr, "no memory for %d x %d elements\n", rows.length, cols.length);
        exit(EXIT_FAILURE);
    }
    for (int j = 0; j < cols.length; j++)
        for (int i = 0; i < rows.length; i++)
            a[(size_t)j * (size_t)ld + (size_t)i] = local_weight(rows, i) * local_weight(cols, j);
    const double start = MPI_Wtime();
    pdgemm_("N", "N", &n, &n, &n, &(double){1}, a, &one, &one, layout, a, &one, &one, layout,
            &(double){0}, c, &one, &one, layout);
    MPI_Barrier(MPI_COMM_WORLD);
    const double seconds = MPI_Wtime() - start;
    const long wrong = count_wrong(n, rows, cols, a, c);
    if (rows.rank == 0 && cols.rank == 0)
        printf("order %d on %d x %d ranks: %.3f s, %ld wrong elements\n", n, rows.ranks, cols.ranks,
               seconds, wrong);
    free(a);
    return wrong;
}

int main(int argc, char **argv) {
    const int n = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 2048;
    const int block = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 256;
    if (n < 1 || block < 1) {
        fputs("usage: pdgemm [ORDER [BLOCK]], both from 1 up\n", stderr);
        return EXIT_FAILURE;
    }
    int ranks, shape[2] = {0, 0}, grid;
    MPI_Init(&argc, &argv);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Dims_create(ranks, 2, shape);
    Cblacs_get(0, 0, &grid);
    Cblacs_gridinit(&grid, "Row", shape[0], shape[1]);
    const long wrong = multiply(grid, n, block);
    Cblacs_gridexit(grid);
    MPI_Finalize();
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
