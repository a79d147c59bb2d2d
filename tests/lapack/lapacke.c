/* Least squares by rows, through LAPACKE, which makes a workspace query first. */
#include <lapacke.h>
#include <stdio.h>

int main(void) {
    double a[] = {1, 0, 1, 1, 1, 2, 1, 3}, b[] = {1, 3, 5, 7};
    const int info = LAPACKE_dgels(LAPACK_ROW_MAJOR, 'N', 4, 2, 1, a, 2, b, 1);
    printf("%.6f %.6f %d\n", b[0], b[1], info);
    return 0;
}
