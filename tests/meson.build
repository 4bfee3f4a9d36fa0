if not cpp.has_header('doctest/doctest.h', required: get_option('tests'))
  subdir_done()
endif

test_roots = [source_root, include_directories('.')]
subdir('programs')
pure = static_library('pure', pure_sources, include_directories: source_root, dependencies: [json_c, libresolv],
                      override_options: ['optimization=1'])
subdir('unit')
subdir('sim')
subdir('copies')

# The harness forks between namespaces, which the sanitizers' runtime does not expect.
plain = ['b_sanitize=none', 'optimization=0', 'debug=false']
support = static_library('support', 'support/child.cpp', 'support/container.cpp', 'support/main.cpp',
                         include_directories: test_roots, override_options: plain)
test_environment = {
  'TEST_BINARY': podinit.full_path(),
  'TEST_PROGRAMS': programs_folder,
  'TEST_SOURCE': meson.project_source_root(),
}
subdir('process')
subdir('stops')
subdir('servers')
subdir('plugin')
subdir('e2e')
subdir('parity')
subdir('stress')
subdir('fuzz')
subdir('bench')
subdir('release')
subdir('workloads')
