# Meson's own CUDA language would link with nvcc and fix the host compiler, so call nvcc directly.
nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))
has_cuda = false
if nvcc.found()
  cuda_root = run_command('sh', '-c', 'dirname "$(dirname "$(readlink -f "$0")")"',
    nvcc.full_path(), check: true).stdout().strip()
  cuda_libdir = cuda_root / (import('fs').is_dir(cuda_root / 'lib64') ? 'lib64' : 'lib')
  cuda_headers = ['-isystem', cuda_root / 'include']
  cuda = [declare_dependency(compile_args: cuda_headers, link_args: '-lstdc++')]
  has_cuda = cc.has_header_symbol('cublas_v2.h', 'cublasDgemm_64', args: cuda_headers,
    required: get_option('cuda'))
  foreach name : ['cudart', 'cublas']
    cuda += cc.find_library(name, dirs: cuda_libdir, required: get_option('cuda'))
    has_cuda = has_cuda and cuda[-1].found()
  endforeach
endif

if has_cuda
  gpu_archs = get_option('gpu_archs')
  if gpu_archs.length() == 0
    # Code for x.0 runs on every card of generation x. Only nvcc 12 has the first two.
    offered = run_command(nvcc, '--list-gpu-code', check: true).stdout().split()
    foreach arch : ['60', '70', '75', '80', '90', '100', '120']
      if 'sm_' + arch in offered and not (arch == '75' and '70' in gpu_archs)
        gpu_archs += arch
      endif
    endforeach
  endif
  architectures = []
  foreach arch : gpu_archs
    architectures += '-gencode=arch=compute_@0@,code=sm_@0@'.format(arch)
  endforeach
  architectures += '-gencode=arch=compute_@0@,code=compute_@0@'.format(gpu_archs[-1])
  nvcc_compile = [nvcc, '-c', '-O3', '-std=c++17', '--threads=0', architectures,
                  get_option('werror') ? '-Werror=all-warnings' : []]
  cuda_kernels = custom_target(input: 'kernels.cu', output: 'kernels.o',
    depends: kernel_constants,
    depend_files: [steps_h, '../kernels/arguments.h', '../kernels/elements.cl', dense_sources, sparse_sources, 'kernels.h'],
    command: [nvcc_compile, '-Xcompiler=-fPIC,-fvisibility=hidden',
              '-I' + meson.current_source_dir() / '..', '-I' + meson.current_build_dir() / '..',
              '-I' + meson.project_source_root() / 'include', '@INPUT@', '-o', '@OUTPUT@'])
endif
