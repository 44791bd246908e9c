project('mgvision', 'c', version: '0.2.0', license: 'LGPL-2.1-or-later', meson_version: '>=0.63')

gstreamer = dependency('gstreamer-1.0', version: '>=1.20')
dependency('gstreamer-video-1.0')
dependency('libtiff-4')

# The scripts look for the header at each build, so that one installed later is picked up.
header = run_command('bash', '-c', 'source scripts/env.sh && cuda_include', check: false)
cuda = get_option('cuda').require(
  header.returncode() == 0,
  error_message: 'no cuda.h of CUDA 12 or 13; install the cuda-toolkit, set CUDA_PATH, or run scripts/setup build',
)
go_environment = get_option('cuda').disabled() ? {'MGVISION_CUDA': 'disabled'} : {}
summary('CUDA', cuda.allowed() ? header.stdout().strip() : 'no')

if get_option('emulator')
  add_languages('cpp', native: false)
  subdir('cuda/emulator')
endif

# GStreamer searches its own folder and one under ~/.local, but none under /usr/local.
prefix = get_option('prefix')
datadir = get_option('datadir')
searched = gstreamer.get_variable(pkgconfig: 'pluginsdir')
if get_option('plugindir') != ''
  plugindir = get_option('plugindir')
elif prefix == '/usr/local' or searched.startswith(prefix + '/')
  plugindir = searched
elif prefix.endswith('/.local')
  plugindir = datadir / 'gstreamer-1.0/plugins'
else
  plugindir = get_option('libdir') / 'gstreamer-1.0'
  message('GStreamer will find the plugin with GST_PLUGIN_PATH=' + prefix / plugindir)
endif
summary('Plugin folder', prefix / plugindir)

# Go knows best what is stale, so it is always asked. Only the linker is told that the plugin is a library:
# go build -buildmode=c-shared compiles the same code, but repeats most C files each time, in search of a header.
built = {}
foreach name, target : {
  'libgstmgvision.so': {'arguments': ['-buildmode=pie', '-ldflags=-buildmode=c-shared', './plugin'], 'folder': plugindir},
  'mgvision': {'arguments': ['./cmd/mgvision'], 'folder': get_option('bindir')},
}
  built += {name: custom_target(
    name,
    output: name,
    command: [find_program('scripts/go-build'), meson.current_build_dir() / name, target['arguments']],
    build_always_stale: true,
    console: true,
    env: go_environment,
    install: true,
    install_dir: target['folder'],
  )}
endforeach

subdir('packaging')
meson.add_install_script('scripts/return-build', meson.project_build_root())
