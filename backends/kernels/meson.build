# In the order in which the OpenCL plugin joins them.
kernel_sources = files('arguments.h', 'elements.cl', 'map.cl', 'product.cl', 'reduce.cl', 'solve.cl',
  'convert.cl', 'norm.cl', 'reflect.cl')

launches = static_library('launches', 'launch.c', kwargs: plugin_options)

host_kernels = [launches, static_library('host_kernels', 'host.c', kwargs: plugin_options)]
foreach letter, type : {'s': ['float', 0], 'd': ['double', 0], 'c': ['float', 1], 'z': ['double', 1]}
  host_kernels += static_library('host_kernels_' + letter, 'host_typed.c',
    c_args: ['-DREAL=' + type[0], '-DIS_COMPLEX=@0@'.format(type[1]),
             '-DLAUNCH_ON_HOST=launch_on_host_' + letter],
    kwargs: plugin_options)
endforeach
