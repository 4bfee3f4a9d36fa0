# Static, so that they run in an image that holds nothing else.
test_programs = []
foreach name : ['actor', 'mock', 'peer', 'probe']
  test_programs += executable(name, name + '.cpp', link_args: '-static', dependencies: dependency('threads'),
                              override_options: ['b_sanitize=none'])
endforeach
programs_folder = meson.current_build_dir()
