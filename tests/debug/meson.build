debug_tests = executable('debug-tests', 'labels.cpp', 'pods.cpp', 'rank.cpp', kwargs: on_plugin_core)

test('debug', debug_tests, args: '--tap', protocol: 'tap', suite: 'debug', timeout: 600)
