# A file or folder for each subcommand. A new one also goes in command.h and main.c.
command_sources = files(
  'main.c', 'svg.c',
  'compile.c', 'diff.c', 'info.c', 'tune.c',
  'bench/bench.c', 'bench/compare.c', 'bench/side.c', 'bench/lapack.c', 'bench/larfg.c',
  'bench/options.c', 'bench/overhead.c', 'bench/plot.c', 'bench/report.c', 'bench/sparse.c', 'bench/sparse_check.c',
  'run/bypass.c', 'run/environment.c', 'run/outputs.c', 'run/profile.c', 'run/program.c', 'run/report.c',
  'run/run.c', 'run/signals.c', 'run/witness.c',
  'solve/advice.c', 'solve/plot.c', 'solve/solve.c',
)
