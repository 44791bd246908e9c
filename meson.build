project('mgvision', ['c', 'cpp'], version: '0.1.0', license: 'LGPL-2.1-or-later', meson_version: '>=0.63')

dependency('gstreamer-video-1.0', version: '>=1.20')
go = find_program('scripts/go')

# The scripts look for the header at each build, so that one installed later is picked up.
header = run_command('bash', '-c', 'source scripts/env.sh && cuda_include', check: false)
cuda = get_option('cuda').require(
  header.returncode() == 0,
  error_message: 'no cuda.h of CUDA 12 or 13; install the cuda-toolkit, set CUDA_PATH, or run scripts/setup build',
)
go_environment = get_option('cuda').disabled() ? {'MGVISION_CUDA': 'disabled'} : {}
summary('CUDA', cuda.allowed() ? header.stdout().strip() : 'no')

subdir('cuda/emulator')

# Go knows best what is stale, so it is always asked.
foreach target : [
  ['libgstmgvision.so', ['-buildmode=c-shared', './plugin'], get_option('libdir') / 'gstreamer-1.0'],
  ['mgvision', ['./cmd/mgvision'], get_option('bindir')],
]
  custom_target(
    target[0],
    output: target[0],
    command: [go, 'build', '-o', meson.current_build_dir() / target[0], target[1]],
    build_always_stale: true,
    console: true,
    env: go_environment,
    install: true,
    install_dir: target[2],
  )
endforeach
