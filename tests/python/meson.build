# The package, in place. .ci/python tests it as pip installs it.
if system_blas.found() and openblas.found() and not is_sanitized
  foreach name : ['interface', 'takeover']
    test('python ' + name, python, suite: 'command', env: variables, args: [pytest, files('test_@0@.py'.format(name))],
      kwargs: common + {'depends': [common['depends'], fixtures, load_hook, guests]})
  endforeach
endif
