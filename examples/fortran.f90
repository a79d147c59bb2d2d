! Link with -lblasmux in place of -lblas; nothing else changes.
program multiply
    implicit none
    double precision :: a(2, 2), b(2, 2), c(2, 2)
    external :: dgemm

    a = reshape([1, 3, 2, 4], [2, 2])
    b = reshape([5, 7, 6, 8], [2, 2])
    call dgemm('N', 'N', 2, 2, 2, 1d0, a, 2, b, 2, 0d0, c, 2)
    print '(i0, 1x, i0)', nint(transpose(c))
end program
