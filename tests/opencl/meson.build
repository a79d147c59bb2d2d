test('verdicts',
  executable('test_verdicts', 'test_verdicts.c', '../../backends/opencl/verdicts.c',
    c_args: '-DSAMPLE_FOLDER="@0@"'.format(meson.current_source_dir() / 'sample'),
    include_directories: [test_includes, backend_includes], dependencies: [headers, libc, cmocka]),
  suite: 'cpu', protocol: 'tap')

if not has_opencl or is_sanitized
  subdir_done()
endif

opencl_fixtures = []
# A stand-in finds the functions that it wraps only if it has loaded their library itself.
foreach name : ['copying_driver', 'forced_parameters', 'late_write', 'short_of_memory', 'spoilt_workspace',
                'wrong_kernel']
  opencl_fixtures += shared_module(name, name + '.c', dependencies: opencl,
    link_args: ['-Wl,--no-as-needed', '-lOpenCL', '-Wl,--as-needed'])
endforeach
foreach name : ['native_product', 'neighbours']
  opencl_fixtures += executable(name, name + '.c', dependencies: [blasmux, libc])
endforeach

with_standins = common + {'env': variables, 'depends': [common['depends'], opencl_fixtures]}
test('memory on opencl', python, suite: 'opencl', args: [pytest, files('test_memory.py')], kwargs: with_standins)
trust = [pytest, files('test_trust.py'), '-m']
test('trust on opencl', python, suite: 'opencl', args: [trust, 'not long'], priority: after_compiling,
  kwargs: with_standins)
test('long trust on opencl', python, suite: ['opencl', 'long'], args: [trust, 'long'], priority: after_compiling,
  kwargs: with_standins)
