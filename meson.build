project('blasmux', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=0.61',
  default_options: ['c_std=c11', 'buildtype=release', 'warning_level=2'],
)

cc = meson.get_compiler('c')
add_project_arguments('-D_GNU_SOURCE', '-Wconversion', '-fno-math-errno', language: 'c')
# For the call descriptors: `rep movs` and `rep stos` take longer to start than libc does to finish.
if get_option('optimization') != '0'
  add_project_arguments(cc.get_supported_arguments('-mstringop-strategy=libcall'), language: 'c')
endif
# Lazy binding saves the vector registers on the stack, which a small one has no room for.
add_project_link_arguments('-Wl,-z,now', language: 'c')
libc = [cc.find_library('m'), dependency('threads'), cc.find_library('dl')]
relative_path = ['realpath', '-ms', '--relative-to']
library_dir = get_option('libdir')
command_dir = get_option('bindir')
library_version = {'version': meson.project_version(), 'soversion': '0'}
if get_option('python')
  # The Python package holds it all, and a wheel can have no links.
  package_dir = import('python').find_installation().get_install_dir(pure: false, subdir: 'blasmux')
  library_dir = package_dir / 'lib'
  command_dir = package_dir / 'bin'
  library_version = {'soversion': '0'}
endif
private_dir = library_dir / 'blasmux'
is_for_developers = not (meson.is_subproject() or get_option('python'))

subdir('generator')
subdir('include')
subdir('elf')
subdir('backends')
subdir('core')

version_script = custom_target(input: public_headers, output: 'symbols.map', command: [generate, '@INPUT@'],
  depend_files: generator_inputs)

# At the top of the build tree, with links that mirror an install, so that it runs in place.
libblasmux = shared_library('blasmux', core_sources, spellings_header,
  include_directories: core_includes,
  dependencies: [headers, libc, elf],
  link_whole: [routines, errors, entries, market],
  link_args: ['-Wl,-z,nodelete', '-Wl,--version-script=' + version_script.full_path()],
  link_depends: version_script,
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: library_dir,
  kwargs: library_version,
)
blasmux = declare_dependency(link_with: libblasmux, dependencies: headers)

# Apart, so that a program under `blasmux run` keeps these names.
libopenblas = shared_library('blasmux-openblas', 'core/dropin/openblas.c',
  custom_target(output: 'openblas_names.c', command: generate, depend_files: generator_inputs),
  link_with: libblasmux,
  install_rpath: '$ORIGIN',
  version: meson.project_version(),
  soversion: '0',
  install: not get_option('python'),
  kwargs: core_options)
blasmux_openblas = declare_dependency(link_with: libopenblas, dependencies: blasmux)
meson.override_dependency('blasmux', blasmux_openblas)

# Apart, so that a program which links blasmux keeps its LAPACK.
liblapack = shared_library('blasmux-lapack', 'core/binding/next_lapack.c', spellings_header,
  custom_target(output: 'lapack_exports.c', command: generate, depend_files: generator_inputs),
  link_with: libblasmux,
  link_args: '-Wl,-z,nodelete',
  install_rpath: '$ORIGIN',
  install: true,
  install_dir: library_dir,
  kwargs: core_options + library_version)
blasmux_lapack = declare_dependency(link_with: liblapack, dependencies: blasmux_openblas)
meson.override_dependency('blasmux-lapack', blasmux_lapack)

subdir('core/dropin')
run_command('mkdir', '-p', meson.current_build_dir() / 'blasmux', check: true)
foreach name, target : {'backends': '../backends', 'libblas.so.3': '../core/dropin/libblas.so.3'}
  run_command('ln', '-sfn', target, meson.current_build_dir() / 'blasmux' / name, check: true)
endforeach

subdir('tools')
subdir('python')
subdir('packaging')
if is_for_developers
  subdir('examples')
  subdir('tests')
endif

summary({'cpu': true, 'cuda': has_cuda, 'opencl': has_opencl}, section: 'Backends', bool_yn: true)
