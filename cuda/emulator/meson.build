# The test-only driver. Nothing here is installed.
options = ['cpp_std=gnu++17', 'optimization=2', 'b_lto=false', 'b_sanitize=none']

# src/traps.cc receives the sanitizer's reports, so its library is not linked.
kernels = static_library(
  'kernels',
  ['src/kernels.cc', 'src/test_kernels.cc'],
  include_directories: include_directories('../kernels', '../../internal/compute'),
  cpp_args: [
    '-fno-strict-aliasing', '-ffp-contract=off', '-fno-math-errno', '-Wno-unknown-pragmas',
    '-fsanitize=alignment,bounds', '-fno-sanitize-recover=all',
  ],
  gnu_symbol_visibility: 'hidden',
  override_options: options,
  pic: true,
)

shared_library(
  'cuda',
  [
    'src/contexts.cc', 'src/control.cc', 'src/copies.cc', 'src/devices.cc', 'src/errors.cc', 'src/events.cc',
    'src/fiber.cc', 'src/grid.cc', 'src/memory.cc', 'src/modules.cc', 'src/shared.cc', 'src/streams.cc',
    'src/traps.cc', 'src/unsupported.cc',
  ],
  objects: kernels.extract_all_objects(recursive: false),
  link_args: ['-Wl,-z,nodelete', '-Wl,-T,' + meson.current_source_dir() / 'src/shared.ld'],
  link_depends: 'src/shared.ld',
  dependencies: dependency('threads'),
  gnu_symbol_visibility: 'hidden',
  override_options: options,
  soversion: '1',
)

shared_library('nvcuvid', 'src/nvcuvid.cc', override_options: options, soversion: '1')

run_command('ln', '-sfn', 'cuda/emulator', meson.project_build_root() / 'emulator', check: true)
