# The library and the plugins each link their own copy; it has no state.
elf = declare_dependency(include_directories: '..',
  link_with: static_library('elf', 'imports.c', 'object.c', include_directories: '..',
    gnu_symbol_visibility: 'hidden'))
