check_tests = executable('check-tests', 'census.cpp', 'verdicts.cpp', kwargs: on_plugin_core)

test('check', check_tests, args: '--tap', protocol: 'tap', suite: 'check', timeout: 600)
