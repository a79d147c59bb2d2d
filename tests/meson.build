cmocka = dependency('cmocka', required: get_option('tests'))
if not cmocka.found()
  subdir_done()
endif

faulty = shared_module('faulty', 'faulty/lapack.c', 'faulty/plugin.c', 'faulty/spoil.c',
  name_prefix: '', link_with: host_kernels, kwargs: plugin_options)
other_plugins = []
foreach name : ['incomplete', 'minimal']
  other_plugins += shared_module(name, 'packaging/@0@.c'.format(name),
    name_prefix: '', link_with: host_kernels, kwargs: plugin_options)
endforeach
run_command('mkdir', '-p', meson.project_build_root() / 'backends', check: true)
foreach plugin : [faulty] + other_plugins
  run_command('ln', '-sfn', '../tests/@0@.so'.format(plugin.name()), meson.project_build_root() / 'backends',
    check: true)
endforeach

test_includes = include_directories('.', 'support')
test_options = {
  'include_directories': [test_includes, tool_options['include_directories']],
  'dependencies': [blasmux, libc, cmocka],
}
support = static_library('support', 'support/support.c', kwargs: test_options,
  c_args: ['-DBUILD_FOLDER="@0@"'.format(meson.project_build_root()),
           '-DAVAILABILITY_SCRIPT="@0@"'.format(meson.current_source_dir() / 'support/availability.py')])
programs = {}
foreach folder, names : {
  'native': ['matrix', 'model', 'pool', 'reflectors', 'refusals', 'residency'],
  'oracle': ['oracle'],
  'safety': ['faults'],
  'sparse': ['memory', 'solvers', 'sparse'],
  'standard': ['copies', 'differences'],
  'streaming': ['out_of_core', 'plan'],
}
  foreach name : names
    programs += {name: executable('test_' + name, folder / 'test_@0@.c'.format(name),
      link_with: [support, suite], export_dynamic: true, kwargs: test_options)}
  endforeach
endforeach

plugin_loader = executable('test_plugins', 'packaging/test_plugins.c', dependencies: headers)
stream_copy = executable('test_stream_copy', 'streaming/test_stream_copy.c', '../core/transfer/stream_copy.c',
  link_with: routines, kwargs: test_options)

own_code = has_opencl ? {'opencl': opencl[0]} : {}
own_code += has_cuda ? {'cuda': cuda} : {}
foreach backend, vendor : own_code
  programs += {backend: executable('test_interop_' + backend,
    'interop/test_interop.c', 'interop/@0@.c'.format(backend), link_with: support,
    build_rpath: backend == 'cuda' ? cuda_libdir : '',
    kwargs: test_options + {'dependencies': [test_options['dependencies'], vendor]})}
endforeach

python = import('python').find_installation()

# The stubs alone, without the library. Optimising their conditions would take longer than the test.
stub_options = test_options + {'dependencies': [headers, libc, cmocka]}
stub_cases = static_library('stub_cases', spellings_header,
  custom_target(output: 'stubs.S', command: generate, depend_files: generator_inputs),
  custom_target(input: 'standard/stub_cases.py', output: 'stub_cases.c', depend_files: generator_inputs,
    command: [python, '-B', '@INPUT@', '@OUTPUT@'], env: {'PYTHONPATH': meson.project_source_root() / 'generator'}),
  override_options: ['optimization=0'], kwargs: stub_options)
stubs = executable('test_stubs', 'standard/test_stubs.c', spellings_header, link_with: stub_cases, kwargs: stub_options)

common = {'protocol': 'tap', 'timeout': 1200, 'depends': [plugins, faulty, dropin, liblapack, libopenblas, command]}
variables = {'BLASMUX_BUILD': meson.project_build_root(), 'PYTHONDONTWRITEBYTECODE': '1', 'SPEAK_TAP': '1'}
pytest = ['-m', 'pytest', '-s', '--assert=plain', '-p', 'no:terminal', '-p', 'no:cacheprovider']
is_sanitized = get_option('b_sanitize') != 'none'
libraries = is_sanitized ? ['cpu'] : ['cpu', 'cpu:blis', 'cpu:reference']
references = run_command(python, '-B', '-c', 'import harness; print(*harness.REFERENCES)',
  env: {'PYTHONPATH': meson.current_source_dir() / 'support'}, check: true).stdout().split()
devices = ['faulty', 'opencl', 'cuda']

# The suites of a slow test, by its type. CI runs d and c, which have both precisions and both fields.
suites_in = {'d': [], 'c': ['long'], 's': ['long', 'exhaustive'], 'z': ['long', 'exhaustive']}
# The sanitizers are three times slower, and the plain build has run more cases.
few_cases = is_sanitized ? ['--seed=4', '--cases=16'] : []

# Priorities. Two tests that need the same OpenCL kernels at once would both compile them, so the suite
# fills PoCL's cache first, beside the tests that use no OpenCL.
compiling = 3
beside_compiling = 2
after_compiling = 1

foreach plugin : plugins
  test('loading ' + plugin.name(), plugin_loader, args: plugin.full_path(), suite: plugin.name(), kwargs: common)
endforeach
test('stream copy', stream_copy, suite: 'cpu', kwargs: common)
test('stubs', stubs, suite: 'cpu', kwargs: common)
test('plan', programs['plan'], suite: 'cpu', kwargs: common)
test('oracle', programs['oracle'], suite: 'cpu', env: {'BLASMUX_BACKEND': 'cpu'}, kwargs: common)
test('copies', programs['copies'], suite: 'cpu', env: {'BLASMUX_BACKEND': 'cpu'}, kwargs: common)
test('pool', programs['pool'], suite: 'faulty', env: {'BLASMUX_BACKEND': 'faulty'}, kwargs: common)
test('refusals', programs['refusals'], suite: 'cpu', env: {'BLASMUX_BACKEND': 'cpu'}, kwargs: common)
test('faults', programs['faults'], suite: 'faulty', env: {'BLASMUX_BACKEND': 'faulty'}, kwargs: common)
test('faults in place', programs['faults'], suite: 'faulty',
  env: {'BLASMUX_BACKEND': 'faulty', 'FAULTY_SHARED': '1'}, kwargs: common)
test('failed allocations', programs['faults'], suite: 'faulty',
  env: {'BLASMUX_BACKEND': 'faulty', 'BLASMUX_STRICT': '1'}, kwargs: common)

foreach backend : libraries + devices
  label = ' on ' + backend.replace(':', ' ')
  on_backend = variables + {'BLASMUX_BACKEND': backend, 'BLASMUX_STRICT': '1'}
  family = backend.split(':')[0]
  here = common + {'suite': family, 'priority': backend == 'opencl' ? after_compiling : beside_compiling}
  long_here = here + {'suite': [family, 'long']}
  netlib = [files('standard/netlib.py'), meson.project_build_root() / 'blasmux', backend,
            '--verify', backend in devices ? 'cpu' : '']

  is_slow = backend == 'opencl' or backend.contains(':')
  is_by_type = is_slow or (backend == 'faulty' and not is_sanitized)
  foreach types : is_by_type ? ['d', 's', 'c', 'z'] : ['sdcz']
    in_types = label + (is_by_type ? ' in ' + types : '')
    part = here + {'suite': [family] + suites_in.get(types, []), 'env': variables}
    # The faulty backend has only our plain loops, which are slow; it gets the suite in tiles.
    if backend != 'faulty'
      test('suite' + in_types, python, args: [files('oracle/suite.py'), backend, '--type', types, few_cases],
        kwargs: part + (backend == 'opencl' ? {'priority': compiling} : {}))
    endif
    if backend in devices
      test('suite in tiles' + in_types, python,
        args: [files('oracle/suite.py'), backend, '--type', types, '--seed=2', '--cases=48', few_cases],
        kwargs: part + {'env': variables + {'BLASMUX_DEVICE_MEMORY': '1M'}})
    endif
    if backend == 'opencl' and not is_sanitized
      test('netlib' + in_types, python, args: [netlib, '--types', types], kwargs: part)
    endif
  endforeach
  if backend not in ['faulty', 'opencl'] and not is_sanitized
    test('netlib' + label, python, args: netlib, env: variables, kwargs: here)
  endif

  test('differences' + label, programs['differences'], env: on_backend, kwargs: here)
  test('model' + label, programs['model'], env: on_backend, kwargs: here)
  if not backend.contains(':')
    foreach name : ['matrix', 'solvers', 'sparse']
      test(name + label, programs[name], env: on_backend, kwargs: here)
    endforeach
    if not is_sanitized
      test('reflectors' + label, programs['reflectors'], args: references, env: on_backend, kwargs: here)
    endif
  endif
  if backend in own_code
    test('interop' + label, programs[backend], env: on_backend, kwargs: here)
  endif
  if backend in libraries
    test('differences traced' + label, programs['differences'],
      env: on_backend + {'BLASMUX_TRACE': '/dev/null'}, kwargs: here)
  else
    test('residency' + label, programs['residency'], env: on_backend, kwargs: here)
    if not is_sanitized
      test('out of core' + label, programs['out_of_core'], env: on_backend,
        kwargs: is_slow ? long_here : here)
    endif
  endif
endforeach

threads = executable('threads', 'fixtures/threads.c', dependencies: [blasmux, libc])
many_mats = executable('many_mats', 'native/many_mats.c', dependencies: [blasmux, libc])

if not is_sanitized
  test('memory', programs['memory'], suite: 'cpu', env: {'BLASMUX_BACKEND': 'cpu'}, kwargs: common)
  test('eviction', python, suite: 'faulty', env: variables, args: [pytest, files('native/test_eviction.py')],
    kwargs: common + {'depends': [common['depends'], many_mats]})
  test('availability', python, suite: 'command', env: variables, args: [pytest, files('support/test_availability.py')],
    kwargs: common + {'depends': [common['depends'], programs['matrix'], plugin_loader]})
endif

# A program and a library that know nothing of blasmux, for the tests of the command.
system_blas = cc.find_library('blas', required: false)
openblas = cc.find_library('openblas', required: false)
if system_blas.found() and openblas.found() and not is_sanitized
  fixtures = [
    threads,
    executable('client', 'fixtures/client.c', dependencies: system_blas),
    shared_module('hasty_clock', 'routing/hasty_clock.c', dependencies: libc),
    shared_module('wrong_blas', 'fixtures/wrong_blas.c', dependencies: [headers, libc],
      link_args: ['-Wl,--no-as-needed', '-lopenblas']),
  ]
  with_fixtures = common + {'env': variables, 'depends': [common['depends'], fixtures, examples, other_plugins]}
  foreach folder, names : {'command': ['command', 'solve'], 'packaging': ['examples', 'extending', 'install', 'linking']}
    foreach name : names
      test(name, python, suite: 'command', args: [pytest, files(folder / 'test_@0@.py'.format(name))],
        kwargs: with_fixtures)
    endforeach
  endforeach
  # These have cases that are marked long.
  foreach name, folder : {'settings': 'routing', 'verify': 'oracle'}
    words = [pytest, files(folder / 'test_@0@.py'.format(name)), '-m']
    test(name, python, suite: 'command', args: [words, 'not long'], kwargs: with_fixtures)
    test('long ' + name, python, suite: ['command', 'long'] + (name == 'verify' ? ['exhaustive'] : []),
      args: [words, 'long'], priority: after_compiling, kwargs: with_fixtures)
  endforeach
endif

subdir('market')
subdir('safety')
subdir('clients')
subdir('opencl')
subdir('run')
subdir('binding')
subdir('guest')
subdir('routing')
subdir('lapack')
subdir('keep')
subdir('emulation')
subdir('python')
