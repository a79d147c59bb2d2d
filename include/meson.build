install_headers('blasmux.h')
subdir('blasmux')

# In a folder of its own, so that it never overwrites another BLAS's.
cblas_h = custom_target(output: 'cblas.h', command: generate, depend_files: generator_inputs,
  install: true, install_dir: get_option('includedir') / 'blasmux/standard')

headers = declare_dependency(include_directories: '.', sources: [tables_h, cblas_h])
