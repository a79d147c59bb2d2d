install_headers('blas.h', 'call.h', 'catalog.h', 'device.h', 'host.h', 'interop.h', 'lapack.h', 'queue.h',
  'services.h', 'sparse.h', 'steps.h', 'types.h', subdir: 'blasmux/backend')

tables_h = custom_target(output: 'tables.h', command: generate, depend_files: generator_inputs,
  install: true, install_dir: get_option('includedir') / 'blasmux/backend')
steps_h = files('steps.h')
