% Runs the tests that Octave ships for dense linear algebra, and prints each file's counts.
shipped = __octave_config_info__("octtestsdir");
builtins = {"chol", "det", "dot", "eig", "givens", "gsvd", "hess", "inv", "kron", "lu", ...
            "mgorth", "ordschur", "pinv", "qr", "qz", "rcond", "schur", "sqrtm", "svd", "sylvester"};
matrices = {"dMatrix", "fMatrix", "CMatrix", "fCMatrix"};
files = [strcat([shipped "/libinterp/corefcn/"], builtins, ".cc-tst"), ...
         strcat([shipped "/liboctave/array/"], matrices, ".cc-tst"), ...
         glob([fileparts(which("expm")) "/*.m"])'];

for file = files
  % Some tests draw random matrices, which have to be the same in the run to compare with.
  rand("state", 1);
  randn("state", 1);
  [passed, tried, expected_failures, known_bugs] = test(file{1}, "quiet", stdout);
  [~, name] = fileparts(file{1});
  known = expected_failures + known_bugs;
  printf("counted %s %d %d %d\n", name, passed, tried - passed - known, known);
end
