fs = import('fs')

# Debian's fish does not read /usr/local, and its zsh reads site-functions there alone.
fish_data = prefix == '/usr/local' ? '/usr/share' : datadir
zsh_folder = prefix == '/usr' and fs.exists('/etc/debian_version') ? 'vendor-completions' : 'site-functions'

# The tool writes its own manual and completions. They are built in a folder of their own, since bash's has the tool's name.
foreach format, path : {
  'man': get_option('mandir') / 'man1/mgvision.1',
  'bash': datadir / 'bash-completion/completions/mgvision',
  'fish': fish_data / 'fish/vendor_completions.d/mgvision.fish',
  'zsh': datadir / 'zsh' / zsh_folder / '_mgvision',
}
  custom_target(
    format,
    output: fs.name(path),
    command: [built['mgvision'], 'generate', format],
    capture: true,
    env: {'GST_REGISTRY_DISABLE': 'yes'}, # or it would scan every plugin and write a cache under HOME
    install: true,
    install_dir: fs.parent(path),
  )
endforeach
