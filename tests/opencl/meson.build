test('verdicts',
  executable('test_verdicts', 'test_verdicts.c', '../../backends/opencl/verdicts.c',
    c_args: '-DSAMPLE_FOLDER="@0@"'.format(meson.current_source_dir() / 'sample'),
    include_directories: ['..', backend_includes], dependencies: [headers, libc, cmocka]),
  suite: 'cpu', protocol: 'tap')

if not has_opencl or is_sanitized
  subdir_done()
endif

opencl_fixtures = []
# A stand-in finds the functions that it wraps only if it has loaded their library itself.
foreach name : ['copying_driver', 'forced_parameters', 'late_write', 'short_of_memory', 'wrong_kernel']
  opencl_fixtures += shared_module(name, name + '.c', dependencies: opencl,
    link_args: ['-Wl,--no-as-needed', '-lOpenCL', '-Wl,--as-needed'])
endforeach
foreach name : ['native_product', 'neighbours']
  opencl_fixtures += executable(name, name + '.c', dependencies: [blasmux, libc])
endforeach

foreach name : ['memory', 'trust']
  test(name + ' on opencl', python, suite: 'opencl', env: variables,
    args: [pytest, files('test_@0@.py'.format(name))],
    kwargs: common + {'depends': [common['depends'], opencl_fixtures]})
endforeach
