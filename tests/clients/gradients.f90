! Solves by conjugate gradients, and prints each result as lines of "name number".
! With -fexternal-blas, matmul calls gemm.
program gradients
    implicit none
    integer, parameter :: n = 120, dp = kind(1d0)
    real(dp) :: x(3 * n, n), gram(n, n), block(n, n), solution(n), residual(n), step(n), image(n)
    real(dp) :: square, previous, length
    complex(dp) :: z(n, n), overlap
    real(dp), external :: ddot
    complex(dp), external :: zdotc
    integer :: i, seed_size

    call random_seed(size=seed_size)
    call random_seed(put=[(i, i=1, seed_size)])
    call random_number(x)
    x = x - 0.5_dp
    gram = matmul(transpose(x), x)
    call report('gram', [gram])

    solution = 0
    residual = x(1, :)
    step = residual
    square = ddot(n, residual, 1, residual, 1)
    do i = 1, n
        call dsymv('Upper', n, 1.0_dp, gram, n, step, 1, 0.0_dp, image, 1)
        length = square / ddot(n, step, 1, image, 1)
        call daxpy(n, length, step, 1, solution, 1)
        call daxpy(n, -length, image, 1, residual, 1)
        previous = square
        square = ddot(n, residual, 1, residual, 1)
        step = residual + square / previous * step
    end do
    call report('solution', solution)

    block = x(:n, :)
    call dtrsm('Left', 'Lower', 'Transposed', 'Not unit', n, n, 2.0_dp, gram, n, block, n)
    call report('triangular', [block])

    z = cmplx(x(:n, :), x(n + 1:2 * n, :), dp)
    z = matmul(z, z)
    call report('complex', [real(z), aimag(z)])
    ! A complex result comes back by value, and a negative stride starts from the far end.
    overlap = zdotc(n, z, 1, z, -n)
    call report('overlap', [real(overlap), aimag(overlap)])

contains

    subroutine report(name, values)
        character(*), intent(in) :: name
        real(dp), intent(in) :: values(:)
        integer :: at

        print '(a, 1x, es25.17e3)', (name, values(at), at=1, size(values))
    end subroutine
end program
