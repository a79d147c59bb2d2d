examples = []
foreach name : ['chain', 'factor', 'first', 'qr']
  examples += executable(name, name + '.c', dependencies: [blasmux, libc])
endforeach

if add_languages('fortran', native: false, required: false)
  examples += executable('fortran', 'fortran.f90', link_with: libblasmux)
endif
scalapack = dependency('scalapack-openmpi', required: false)
if scalapack.found()
  # The program itself calls no BLAS, so the linker must be told to keep it.
  examples += executable('pdgemm', 'pdgemm.c', dependencies: [blasmux, scalapack.as_system()],
    override_options: 'b_asneeded=false')
endif
if has_opencl
  examples += executable('own_opencl', 'own_opencl.c', dependencies: [blasmux, opencl[0]])
endif
if has_cuda
  examples += executable('own_cuda',
    custom_target(input: 'own_cuda.cu', output: 'own_cuda.o',
      command: [nvcc_compile, '-Xcompiler=-fPIC', '-I' + meson.project_source_root() / 'include',
                '@INPUT@', '-o', '@OUTPUT@']),
    dependencies: [blasmux, cuda], build_rpath: cuda_libdir, link_language: 'c')
endif
