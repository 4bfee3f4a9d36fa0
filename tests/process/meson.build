process_tests = executable('process-tests',
  'draining.cpp',
  'field_cases.cpp',
  'forwarding.cpp',
  'options.cpp',
  'running.cpp',
  'scene.cpp',
  'stopping.cpp',
  'surroundings.cpp',
  'terminal.cpp',
  include_directories: test_roots, link_whole: support, override_options: plain)

test('process', process_tests, env: test_environment, depends: [podinit, test_programs], timeout: 1800)
