if not cpp.has_header('doctest/doctest.h', required: get_option('tests'))
  subdir_done()
endif

# A plain `meson test` runs unit, sim, check, debug and process. The rest need Debian, and scripts/test prepares for them.
add_test_setup('quick', is_default: true, exclude_suites: [
  'e2e', 'emulated', 'faults', 'fuzz', 'kernels', 'lint', 'packager', 'confinement', 'inject', 'readme', 'release', 'servers',
  'size', 'stops', 'stress', 'tidy', 'why', 'workloads'])

scripts = meson.project_source_root() / 'scripts'
check = find_program(scripts / 'lib/check')
sanitized = {'UBSAN_OPTIONS': 'halt_on_error=1'}
# Otherwise meson has glibc scribble over the heap of every program that a test starts, compilers and engines included.
unperturbed = {'MALLOC_PERTURB_': '0'}
script = {'env': unperturbed, 'workdir': meson.project_source_root(), 'is_parallel': false, 'timeout': 3600}

test_roots = [source_root, include_directories('.')]
subdir('programs')
pure = static_library('pure', pure_sources, include_directories: source_root, dependencies: [json_c, libresolv],
                      override_options: ['optimization=1'])
subdir('unit')
subdir('sim')
if get_variable('plugin_found', false)
  doctest_main = static_library('doctest-main', 'unit/main.cpp', include_directories: test_roots,
                                override_options: ['b_sanitize=none', 'optimization=0'])
  on_plugin_core = {'link_with': plugin_core, 'link_whole': doctest_main, 'dependencies': plugin_libraries,
                    'include_directories': test_roots, 'override_options': ['b_sanitize=none', 'optimization=0']}
  subdir('check')
  subdir('debug')
endif

# The harness forks between namespaces, which the sanitizers' runtime does not expect.
plain = ['b_sanitize=none', 'optimization=0', 'debug=false']
support = static_library('support', 'support/child.cpp', 'support/container.cpp', 'support/main.cpp',
                         include_directories: test_roots, override_options: plain)
on_release = unperturbed + {
  'TEST_BINARY': meson.project_source_root() / 'build/podinit',
  'TEST_PROGRAMS': programs_folder,
  'TEST_SOURCE': meson.project_source_root(),
}
alone = {'protocol': 'tap', 'env': on_release, 'depends': test_programs, 'is_parallel': false, 'timeout': 5400}
# The process tests take this folder's podinit. One with sanitizers is no fit PID 1, so there they take the release.
own_podinit = []
own_environment = {}
if get_option('b_sanitize') == 'none'
  own_podinit = [podinit]
  own_environment = {'TEST_BINARY': podinit.full_path()}
endif
subdir('process')
subdir('stops')
subdir('servers')
subdir('why')
subdir('inject')
subdir('e2e')
subdir('confinement')
subdir('stress')
subdir('fuzz')
subdir('bench')
subdir('release')
subdir('workloads')

lint = find_program(scripts / 'lint')
foreach name : ['format', 'shell', 'python', 'includes', 'manual']
  test(name, lint, args: name, suite: 'lint', kwargs: script + {'is_parallel': true})
endforeach
test('clang-tidy', lint, args: 'tidy', suite: 'tidy', depends: version_header, kwargs: script)

foreach arch : ['x86_64', 'aarch64']
  foreach name, limit : {'podinit': '475136', 'podinit-tls': '647168'}
    test('@0@ for @1@ is within @2@ bytes'.format(name, arch, limit), check, args: ['size', name, arch, limit],
         suite: 'size', kwargs: script)
  endforeach
endforeach

test('plain meson gives a static podinit', check, args: 'static', suite: 'packager', kwargs: script)
test('a dynamic podinit, without libseccomp', check, args: 'dynamic', suite: 'packager', kwargs: script)
test('the plugin builds alone', check, args: 'plugin-alone', suite: 'packager', kwargs: script)
foreach release : ['bookworm', 'trixie']
  test('the README on Debian ' + release, find_program('elsewhere/readme-on-debian'), args: release, suite: 'readme',
       kwargs: script)
endforeach

test('gVisor', find_program('elsewhere/gvisor'), suite: 'kernels', kwargs: script)
test('an x86 kernel with cgroup v2', find_program('elsewhere/kernel'), args: 'amd64', suite: 'kernels', kwargs: script)
test('an Arm kernel', find_program('elsewhere/kernel'), args: 'arm64', suite: 'kernels', kwargs: script)
