# Turkish has a decimal comma, and its I is not the capital of i.
turkish = []
if import('fs').exists('/usr/share/i18n/locales/tr_TR')
  turkish = custom_target(output: 'tr_TR',
    command: [find_program('localedef'), '-i', 'tr_TR', '-f', 'ISO-8859-9', '@OUTPUT@'])
endif

market_test_options = {
  'include_directories': [test_includes, core_includes],
  'dependencies': [headers, libc, cmocka],
}
scratch = static_library('scratch', 'scratch.c', link_with: errors, kwargs: market_test_options)

foreach name : ['read', 'write', 'property', 'cgroups']
  test('market ' + name,
    executable('test_' + name, 'test_@0@.c'.format(name), link_with: [market, routines, scratch],
      c_args: '-DLOCALE_FOLDER="@0@"'.format(meson.current_build_dir()), kwargs: market_test_options),
    suite: 'cpu', protocol: 'tap', timeout: 120, depends: turkish)
endforeach
