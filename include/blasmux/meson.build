install_headers('backend.h', 'base.h', 'blas.h', 'context.h', 'interop.h', 'market.h', 'mat.h',
  'matrix.h', 'reflector.h', 'scalar.h', 'solver.h', 'sparse.h', 'view.h', subdir: 'blasmux')

routines_h = custom_target(output: 'routines.h', command: generate, depend_files: generator_inputs,
  install: true, install_dir: get_option('includedir') / 'blasmux')
