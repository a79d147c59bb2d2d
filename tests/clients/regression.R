# Fits a linear model in several ways, and prints each result as lines of "name number".
report <- function(name, values) cat(sprintf("%s %.17g\n", name, values), sep = "")

set.seed(1)
n <- 120
x <- matrix(rnorm(3 * n * n), 3 * n)
y <- x %*% rnorm(n) + rnorm(3 * n)
gram <- crossprod(x)
root <- chol(gram)
z <- matrix(complex(real = rnorm(n * n), imaginary = rnorm(n * n)), n) + diag(40, n)

report("product", t(x) %*% x[, 1:50])
report("gram", gram)
report("lm", coef(lm(y ~ x)))
report("solve", solve(gram, crossprod(x, y)))
report("cholesky", backsolve(root, forwardsolve(t(root), crossprod(x, y))))
report("inverse", chol2inv(root))
report("qr", qr.coef(qr(x, LAPACK = TRUE), y))
report("eigenvalues", eigen(gram, symmetric = TRUE, only.values = TRUE)$values)
report("components", prcomp(x)$sdev)
inverse_square <- solve(z %*% z)
report("complex", c(Re(inverse_square), Im(inverse_square)))
