peer_libraries = [cc.find_library('cusparse', dirs: cuda_libdir),
                  cc.find_library('cusolver', dirs: cuda_libdir, required: false, disabler: true)]

peer_kernels = custom_target(input: 'handwritten/kernels.cu', output: 'kernels.o',
  depend_files: 'handwritten/kernels.h',
  command: [nvcc_compile, '-Xcompiler=-fPIC', '@INPUT@', '-o', '@OUTPUT@'])

executable('handwritten-peers',
  'handwritten/chain.c', 'handwritten/factor.c', 'handwritten/level3.c', 'handwritten/main.c',
  'handwritten/operands.c', 'handwritten/queueing.c', 'handwritten/reflectors.c', 'handwritten/sparse.c',
  'handwritten/trmm.c', peer_kernels,
  link_with: suite, build_rpath: cuda_libdir,
  kwargs: tool_options + {'dependencies': [blasmux, libc, cuda, peer_libraries]})

executable('lapack-sizes', 'lapack_sizes.c', include_directories: core_includes,
  dependencies: [headers, libc, cc.find_library('lapack', required: false, disabler: true)])
