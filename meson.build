project('podinit', 'cpp', version: '0.2.0', license: 'MIT', meson_version: '>=1.0',
        default_options: ['cpp_std=c++20', 'warning_level=3', 'buildtype=minsize'])

cpp = meson.get_compiler('cpp')
add_project_arguments(cpp.get_supported_arguments(
  '-Wconversion', '-Wsign-conversion', '-Wshadow', '-Wcast-qual', '-Wformat=2', '-Wimplicit-fallthrough',
  '-Wold-style-cast', '-Woverloaded-virtual', '-Wundef', '-Wno-missing-field-initializers'), language: 'cpp')
# GCC 13 and later suspect any function that takes a temporary and returns a reference.
add_project_arguments(cpp.get_supported_arguments('-Wno-dangling-reference'), language: 'cpp')

subdir('src')
if builds_init
  install_man('man/podinit.1')
  install_data('packaging/podinit.bash', rename: 'podinit',
               install_dir: get_option('datadir') / 'bash-completion/completions')
  if not get_option('tests').disabled()
    subdir('tests')
  endif
endif
