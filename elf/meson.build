# Reading and changing loaded objects. It has no state, and knows nothing of BLAS.
elf = declare_dependency(include_directories: '..',
  link_with: static_library('elf', 'imports.c', 'object.c', include_directories: '..',
    gnu_symbol_visibility: 'hidden'))
