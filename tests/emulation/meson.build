on_mats = executable('test_emulation', 'test_emulation.c', link_with: support, kwargs: test_options)
# Few products in these tests are large enough otherwise.
emulating = {'BLASMUX_EMULATE': 'f32,f64', 'BLASMUX_PRIVATE_MIN_EMULATED': '6'}
level3 = '--routine=gemm,symm,hemm,syrk,herk,syr2k,her2k,trmm,trsm,gemmt,getrf,potrf,getri,geqrf'
routines_on = {'faulty': [level3, '--type=sc'], 'opencl': '--routine=sgemm,cgemm', 'cuda': level3}

foreach backend : devices
  here = common + {'suite': backend}
  long_here = common + {'suite': backend == 'opencl' ? [backend, 'long'] : backend}
  test('emulation on Mats on ' + backend, on_mats, kwargs: here,
    env: {'BLASMUX_BACKEND': backend, 'BLASMUX_PRIVATE_MIN_EMULATED': '6', 'BLASMUX_DEVICE_MEMORY': '4M'})
  test('suite emulated on ' + backend, python, env: variables + {'EMULATE': '6'}, kwargs: long_here,
    args: [files('../oracle/suite.py'), backend, routines_on[backend], '--cases=32', few_cases])
endforeach

test('faults in emulation', on_mats, args: 'faults', suite: 'faulty', kwargs: common,
  env: emulating + {'BLASMUX_BACKEND': 'faulty'})

if not is_sanitized
  test('netlib emulated on cuda', python, suite: 'cuda', env: variables + emulating, kwargs: common,
    args: [files('../standard/netlib.py'), meson.project_build_root() / 'blasmux', 'cuda', '--levels=3'])
  words = [pytest, files('test_accuracy.py', 'test_options.py'), '-m']
  with_package = common + {'env': variables, 'depends': [common['depends'], load_hook]}
  test('emulation', python, suite: 'command', args: [words, 'not long'], kwargs: with_package)
  test('long emulation', python, suite: ['command', 'long'], args: [words, 'long'], kwargs: with_package)
endif
