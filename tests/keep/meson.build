stale = executable('test_stale', 'test_stale.c', link_with: support, kwargs: test_options)
keeping = {'BLASMUX_KEEP': '1', 'BLASMUX_PRIVATE_MIN_KEPT': '1K'}
foreach backend : devices
  # Under a cap, products go in tiles, and PoCL works on copies.
  foreach cap : backend == 'opencl' ? ['2M'] : ['', '2M']
    test('nothing stale on @0@ @1@'.format(backend, cap).strip(), stale, suite: backend, kwargs: common,
      env: keeping + {'BLASMUX_BACKEND': backend, 'BLASMUX_DEVICE_MEMORY': cap})
  endforeach
endforeach

test('suite with copies kept', python, suite: 'faulty', kwargs: common,
  args: [files('../oracle/suite.py'), 'faulty', '--type=dc', '--seed=3', '--cases=24', few_cases],
  env: variables + keeping + {'BLASMUX_DEVICE_MEMORY': '1M'})

if not is_sanitized
  foreach backend : ['faulty', 'cuda']
    test('netlib with copies kept on ' + backend, python, suite: backend, kwargs: common,
      args: [files('../standard/netlib.py'), meson.project_build_root() / 'blasmux', backend],
      env: variables + {'KEEP': '1'})
  endforeach
  neighbour = executable('neighbour', 'neighbour.c', dependencies: [blasmux, libc])
  test('keep', python, suite: 'command', args: [pytest, files('test_keep.py')], env: variables,
    kwargs: common + {'depends': [common['depends'], neighbour]})
endif
