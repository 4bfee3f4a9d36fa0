unit_tests = executable('unit-tests',
  'command_line.cpp',
  'confinement.cpp',
  'main.cpp',
  'names.cpp',
  'parsers.cpp',
  'probes.cpp',
  'process_table.cpp',
  'profile.cpp',
  'secrets.cpp',
  'stop_rules.cpp',
  'supervisor.cpp',
  'targets.cpp',
  'test_stop.cpp',
  'values.cpp',
  'why.cpp',
  link_with: pure, include_directories: test_roots, override_options: ['optimization=0'])

test('unit', unit_tests, args: '--tap', protocol: 'tap', suite: 'unit', env: sanitized, timeout: 600)
