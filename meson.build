project('mgvision', 'c', version: '0.1.0', license: 'LGPL-2.1-or-later', meson_version: '>=0.63')

dependency('gstreamer-video-1.0', version: '>=1.20')
go = find_program('scripts/go')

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
    install: true,
    install_dir: target[2],
  )
endforeach
