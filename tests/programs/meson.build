# Static, so that they run in an image that holds nothing else.
test_programs = []
foreach name : ['actor', 'mimic', 'mock', 'peer', 'probe']
  test_programs += executable(name, name + '.cpp', link_args: '-static', dependencies: dependency('threads'),
                              override_options: ['b_sanitize=none'])
endforeach
programs_folder = meson.current_build_dir()

faulty = executable('podinit-faulty', pure_sources, system_sources, no_tls, version_header, '../stress/inject.cpp',
                    include_directories: source_root, dependencies: libraries,
                    override_options: lean + ['b_sanitize=none', 'optimization=0', 'debug=false'])
