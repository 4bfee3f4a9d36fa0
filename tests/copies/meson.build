if not get_variable('plugin_found', false)
  subdir_done()
endif

copies_tests = executable('copies-tests', 'census.cpp', 'labels.cpp', 'pods.cpp', 'verdicts.cpp', '../unit/main.cpp',
                          link_with: plugin_core, dependencies: plugin_libraries, include_directories: test_roots,
                          override_options: ['b_sanitize=none', 'optimization=0'])

test('copies', copies_tests, args: '--tap', protocol: 'tap', suite: 'copies', timeout: 600)
