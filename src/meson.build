# No system call, clock or heap: the tests link these as they are.
pure_sources = files(
  'base/signals.cpp',
  'base/strings.cpp',
  'base/text.cpp',
  'config/command_line.cpp',
  'config/options.cpp',
  'config/other_inits.cpp',
  'config/target.cpp',
  'config/values.cpp',
  'confine/accounts.cpp',
  'confine/errno_names.cpp',
  'confine/json.cpp',
  'confine/plan.cpp',
  'confine/privileges.cpp',
  'confine/profile.cpp',
  'control/hold.cpp',
  'control/request.cpp',
  'launch/cgroup.cpp',
  'launch/program.cpp',
  'proc/process.cpp',
  'proc/programs.cpp',
  'proc/table.cpp',
  'run/forward.cpp',
  'run/stop_clock.cpp',
  'run/supervisor.cpp',
  'run/supervisor_hold.cpp',
  'stop/memory.cpp',
  'stop/rules.cpp',
  'stop/stopper.cpp',
  'stop/survey.cpp',
  'wait/databases.cpp',
  'wait/dialogue.cpp',
  'wait/http.cpp',
  'wait/probe_result.cpp',
  'wait/wait.cpp',
)

system_sources = files(
  'main.cpp',
  'confine/confiner.cpp',
  'confine/credentials.cpp',
  'control/connection.cpp',
  'control/ctl.cpp',
  'control/handler.cpp',
  'control/place.cpp',
  'control/prompt.cpp',
  'control/relay.cpp',
  'control/shell.cpp',
  'control/socket.cpp',
  'control/status.cpp',
  'launch/diagnosis.cpp',
  'launch/exit_reporter.cpp',
  'launch/install.cpp',
  'launch/path_search.cpp',
  'launch/spawn.cpp',
  'launch/terminal.cpp',
  'os/children.cpp',
  'os/clock.cpp',
  'os/environment.cpp',
  'os/file.cpp',
  'os/file_identity.cpp',
  'os/log.cpp',
  'os/pages.cpp',
  'os/self.cpp',
  'os/signals.cpp',
  'os/sys.cpp',
  'proc/container.cpp',
  'proc/scanner.cpp',
  'run/loop.cpp',
  'run/messages.cpp',
  'run/stop_messages.cpp',
  'wait/command.cpp',
  'wait/exchange.cpp',
  'wait/health_check.cpp',
  'wait/network.cpp',
  'wait/probe.cpp',
  'wait/prober.cpp',
)

source_root = include_directories('.')
version_header = vcs_tag(input: 'version.h.in', output: 'version.h', replace_string: '@VERSION@',
                         command: [files('../scripts/version'), meson.project_version()])
lean = ['cpp_eh=none', 'cpp_rtti=false']

link_args = []
compile_args = []
libseccomp = cpp.find_library('seccomp', has_headers: 'seccomp.h', required: get_option('seccomp'))
libraries = [cpp.find_library('cap', has_headers: 'sys/capability.h'), libseccomp]
cpp.has_header('jsmn.h', required: true)
system_sources += files(libseccomp.found() ? 'confine/seccomp.cpp' : 'confine/no_seccomp.cpp')
if meson.get_external_property('musl_sysroot', false)
  compile_args += ['-DPODINIT_DEFERRED_LIBCAP', '-DPODINIT_LIBRARIES="@0@"'.format(meson.get_external_property('libraries', ''))]
  # Inlining a function that is called once would put its buffers into main's frame, and every run would pay for them.
  link_args += ['-fno-inline-functions-called-once', '-fconserve-stack']
  # Even at -Oz, these passes make the code larger.
  link_args += ['-fno-move-loop-invariants', '-fno-thread-jumps', '-fno-tree-dominator-opts', '-fmerge-all-constants']
  compile_args += link_args
  # With its usual page size, the linker may pad the file by 3 kB before the data.
  link_args += ['-flto-partition=one', '-Wl,--gc-sections,--build-id=none',
                '-Wl,-z,noseparate-code,-z,norelro,-z,common-page-size=64']
endif

# The two programs differ only in what stands behind wait/tls.h.
shared = static_library('shared', pure_sources, system_sources, 'os/no_faults.cpp', version_header,
                        cpp_args: compile_args, dependencies: libraries, override_options: lean)
program = {'objects': shared.extract_all_objects(recursive: false), 'cpp_args': compile_args, 'link_args': link_args,
           'override_options': lean, 'install': true}
no_tls = files('wait/no_tls.cpp')
podinit = executable('podinit', no_tls, dependencies: libraries, kwargs: program)

has_mbedtls = cpp.compiles(
  '#include <mbedtls/version.h>\nstatic_assert(MBEDTLS_VERSION_MAJOR == 3 && MBEDTLS_VERSION_NUMBER >= 0x03060100);',
  name: 'Mbed TLS 3.6')
if get_option('tls').require(has_mbedtls, error_message: 'podinit-tls needs Mbed TLS 3.6').allowed()
  mbedtls = [cpp.find_library('mbedtls'), cpp.find_library('mbedx509'), cpp.find_library('mbedcrypto')]
  executable('podinit-tls', 'wait/certificate.cpp', 'wait/tls.cpp', dependencies: libraries + mbedtls, kwargs: program)
endif

if not get_option('plugin').disabled() and not meson.get_external_property('musl_sysroot', false)
  subdir('plugin')
endif
