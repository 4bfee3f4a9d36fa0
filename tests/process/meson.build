process_tests = executable('process-tests',
  'control.cpp',
  'draining.cpp',
  'field_cases.cpp',
  'forwarding.cpp',
  'holding.cpp',
  'options.cpp',
  'prompt.cpp',
  'running.cpp',
  'scene.cpp',
  'stopping.cpp',
  'surroundings.cpp',
  'terminal.cpp',
  'verbs.cpp',
  include_directories: test_roots, link_whole: support, override_options: plain)

test('process', process_tests, env: test_environment, depends: [podinit, test_programs], timeout: 1800)
