backend_includes = include_directories('.')
kernel_constants = custom_target(output: 'kernel_constants.h', command: generate, depend_files: generator_inputs)
plugin_needs = [headers, libc, declare_dependency(sources: kernel_constants)]
plugin_options = {
  'include_directories': backend_includes,
  'dependencies': plugin_needs,
  'gnu_symbol_visibility': 'hidden',
}
# Built here, not in their folders, so that they lie together as they do once installed.
installed_plugin = {'name_prefix': '', 'install': true, 'install_dir': private_dir / 'backends'}

catalog = static_library('catalog', 'catalog.c', 'presence.c', 'spinning.c', kwargs: plugin_options)

subdir('kernels')

host_callers = static_library('host_callers',
  custom_target(output: 'host_callers.c', command: generate, depend_files: generator_inputs),
  kwargs: plugin_options)
plugins = [shared_module('cpu', 'cpu/call.c', 'cpu/copy.c', 'cpu/library.c', 'cpu/workarounds.c',
  'cpu/plugin.c', 'cpu/rebind.c', 'cpu/reductions.c', 'cpu/threads.c',
  link_with: [host_callers, host_kernels], link_args: '-Wl,-z,nodelete',
  kwargs: plugin_options + installed_plugin)]

opencl = [dependency('OpenCL', required: get_option('opencl')),
          dependency('clblast', required: get_option('opencl'))]
has_opencl = opencl[0].found() and opencl[1].found()
if has_opencl
  add_languages('cpp', native: false)
  plugins += shared_module('opencl',
    'opencl/devices.c', 'opencl/exit.c', 'opencl/interop.c', 'opencl/memory.c', 'opencl/messages.c',
    'opencl/parameters.c', 'opencl/plugin.c', 'opencl/programs.c', 'opencl/retrieve.cpp', 'opencl/run.c',
    'opencl/self_test.c', 'opencl/trust.c', 'opencl/verdicts.c',
    custom_target(output: 'clblast_caller.c', command: generate, depend_files: generator_inputs),
    custom_target(input: ['opencl/prelude.cl', common_sources, dense_sources], output: 'dense_source.c',
      command: [generate, '@INPUT@']),
    custom_target(input: ['opencl/prelude.cl', common_sources, sparse_sources], output: 'sparse_source.c',
      command: [generate, '@INPUT@']),
    c_args: '-DCLBLAST_RELEASE="@0@"'.format(opencl[1].version()),
    link_with: launches,
    link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'opencl/symbols.map',
    link_depends: 'opencl/symbols.map',
    kwargs: plugin_options + installed_plugin + {'dependencies': [plugin_needs, opencl]})
endif

subdir('cuda')
if has_cuda
  plugins += shared_module('cuda',
    'cuda/devices.c', 'cuda/emulation.c', 'cuda/interop.c', 'cuda/lapack.c', 'cuda/loader.c',
    'cuda/memory.c', 'cuda/method.c', 'cuda/plans.c', 'cuda/plugin.c', 'cuda/run.c',
    'cuda/sparse.c',
    custom_target(output: 'cublas_caller.c', command: generate, depend_files: generator_inputs),
    cuda_kernels,
    link_with: launches,
    build_rpath: cuda_libdir,
    install_rpath: cuda_libdir,
    kwargs: plugin_options + installed_plugin + {'dependencies': [plugin_needs, cuda]})
endif
