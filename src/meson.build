source_root = include_directories('.')
version_header = vcs_tag(input: 'version.h.in', output: 'version.h', replace_string: '@VERSION@',
                         command: [files('../scripts/version'), meson.project_version()])

if not get_option('plugin').disabled() and not meson.get_external_property('musl_sysroot', false)
  subdir('plugin')
endif
builds_init = get_option('init').require(host_machine.system() == 'linux', error_message: 'podinit needs Linux').allowed()
if not builds_init
  subdir_done()
endif

# No system call, clock or heap: the tests link these as they are.
pure_sources = files(
  'base/signals.cpp',
  'base/strings.cpp',
  'base/text.cpp',
  'config/command_line.cpp',
  'config/http_options.cpp',
  'config/options.cpp',
  'config/other_inits.cpp',
  'config/secrets.cpp',
  'config/target.cpp',
  'config/target_list.cpp',
  'config/target_query.cpp',
  'config/url.cpp',
  'config/values.cpp',
  'confine/accounts.cpp',
  'confine/errno_names.cpp',
  'confine/plan.cpp',
  'confine/privileges.cpp',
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
  'stop/limits.cpp',
  'stop/memory.cpp',
  'stop/reason.cpp',
  'stop/rules.cpp',
  'stop/stopper.cpp',
  'stop/stuck_script.cpp',
  'stop/survey.cpp',
  'stop/terminals.cpp',
  'test_stop/causes.cpp',
  'test_stop/findings.cpp',
  'test_stop/report.cpp',
  'test_stop/story.cpp',
  'wait/databases.cpp',
  'wait/dialogue.cpp',
  'wait/http.cpp',
  'wait/mysql.cpp',
  'wait/probe_result.cpp',
  'wait/dns/resolver_settings.cpp',
  'wait/wait.cpp',
  'why/answer.cpp',
  'why/commands.cpp',
  'why/loops.cpp',
  'why/report.cpp',
  'why/sockets.cpp',
  'why/waits.cpp',
  'why/words.cpp',
)

system_sources = files(
  'main.cpp',
  'confine/confiner.cpp',
  'confine/credentials.cpp',
  'control/connection.cpp',
  'control/ctl.cpp',
  'control/ctl_shell.cpp',
  'control/ctl_why.cpp',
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
  'launch/libraries.cpp',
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
  'os/relro.cpp',
  'os/self.cpp',
  'os/signals.cpp',
  'os/sys.cpp',
  'os/termination_log.cpp',
  'proc/arguments.cpp',
  'proc/container.cpp',
  'proc/scanner.cpp',
  'run/loop.cpp',
  'run/messages.cpp',
  'run/stop_messages.cpp',
  'test_stop/cue.cpp',
  'test_stop/hand_over.cpp',
  'test_stop/rehearsal.cpp',
  'wait/dns/addresses.cpp',
  'wait/command.cpp',
  'wait/dns/query.cpp',
  'wait/dns/reply.cpp',
  'wait/dns/search.cpp',
  'wait/exchange.cpp',
  'wait/health_check.cpp',
  'wait/dns/lookup.cpp',
  'wait/network.cpp',
  'wait/probe.cpp',
  'wait/prober.cpp',
  'why/inquiry.cpp',
  'why/watch.cpp',
)

lean = ['cpp_eh=none', 'cpp_rtti=false']

libseccomp = cpp.find_library('seccomp', has_headers: 'seccomp.h', required: get_option('seccomp'))
json_c = []
libresolv = cpp.has_function('ns_initparse') ? [] : cpp.find_library('resolv')
if libseccomp.found()
  json_c = cpp.find_library('json-c', has_headers: 'json-c/json.h')
  pure_sources += files('confine/json.cpp', 'confine/profile.cpp')
endif
system_sources += files(libseccomp.found() ? 'confine/seccomp.cpp' : 'confine/no_seccomp.cpp')
libraries = [cpp.find_library('cap', has_headers: 'sys/capability.h'), libseccomp, json_c, libresolv]

libraries += declare_dependency(compile_args: ['-fPIE', '-fstack-protector-strong'])
compile_args = ['-ffunction-sections', '-fdata-sections']
link_args = [get_option('static') ? '-static-pie' : '-pie', '-Wl,--gc-sections', '-Wl,-z,relro,-z,now,-z,noexecstack']
if meson.get_external_property('musl_sysroot', false)
  compile_args += '-DPODINIT_LIBRARIES="@0@"'.format(meson.get_external_property('libraries', ''))
  # Inlining would put other functions' buffers into main's frame, and every run would pay for them.
  compile_args += '-fconserve-stack'
  link_args += ['-fconserve-stack', '-flto-partition=one', '-Wl,--build-id=none']
  if host_machine.cpu_family() == 'aarch64'
    link_args += '-Wl,-T,' + meson.project_source_root() / 'packaging/aarch64.ld'
  endif
endif

# The two programs differ only in what stands behind wait/tls/tls.h.
shared = static_library('shared', pure_sources, system_sources, 'os/no_faults.cpp', version_header,
                        cpp_args: compile_args, dependencies: libraries, override_options: lean, pic: false)
program = {'objects': shared.extract_all_objects(recursive: false), 'cpp_args': compile_args, 'link_args': link_args,
           'override_options': lean, 'install': true}
no_tls = files('wait/tls/no_tls.cpp')
podinit = executable('podinit', no_tls, dependencies: libraries, kwargs: program)

has_mbedtls = cpp.compiles(
  '#include <mbedtls/version.h>\nstatic_assert(MBEDTLS_VERSION_MAJOR == 3 && MBEDTLS_VERSION_NUMBER >= 0x03060100);',
  name: 'Mbed TLS 3.6')
if get_option('tls').require(has_mbedtls, error_message: 'podinit-tls needs Mbed TLS 3.6').allowed()
  mbedtls = []
  foreach name : ['mbedtls', 'mbedx509', 'mbedcrypto']
    mbedtls += cpp.find_library(name)
  endforeach
  executable('podinit-tls', 'wait/tls/ca_bundle.cpp', 'wait/tls/certificate.cpp', 'wait/tls/tls.cpp',
             dependencies: libraries + mbedtls, kwargs: program)
endif
