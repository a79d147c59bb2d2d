tool_options = {
  'include_directories': [include_directories('.'), core_includes, backend_includes],
  'dependencies': [blasmux, libc],
}

suite = static_library('suite',
  'suite/arrays.c', 'suite/cases.c', 'suite/data.c', 'suite/draw.c', 'suite/mats.c', 'suite/oracle.c',
  'suite/oracle_helper.c', 'suite/oracle_level1.c', 'suite/oracle_product.c', 'suite/sparse.c', 'suite/ways.c',
  'bench/matrices.c',
  link_with: [routines, host_callers],
  kwargs: tool_options)

library_from_command = run_command(relative_path, get_option('prefix') / get_option('bindir'),
  get_option('prefix') / get_option('libdir'), check: true).stdout().strip()

command = executable('blasmux',
  'compile.c', 'diff.c', 'info.c', 'main.c', 'svg.c', 'tune.c', 'solve/advice.c', 'solve/plot.c', 'solve/solve.c',
  'run/bypass.c', 'run/environment.c', 'run/outputs.c', 'run/program.c', 'run/report.c', 'run/run.c',
  'run/signals.c', 'run/witness.c', '../core/observe/names.c',
  'bench/bench.c', 'bench/contest.c', 'bench/contestant.c', 'bench/larfg.c', 'bench/options.c',
  'bench/overhead.c', 'bench/plot.c', 'bench/report.c', 'bench/sparse.c', 'bench/sparse_check.c',
  link_with: [suite, market],
  install: true,
  install_rpath: '$ORIGIN' / library_from_command,
  kwargs: tool_options)

if has_cuda and not meson.is_subproject()
  executable('handwritten-race', 'handwritten/dense.c', 'handwritten/level3.c', 'handwritten/main.c',
    'handwritten/sparse.c', link_with: suite, build_rpath: cuda_libdir,
    kwargs: tool_options + {'dependencies': [blasmux, libc, cuda, cc.find_library('cusparse', dirs: cuda_libdir)]})
endif
