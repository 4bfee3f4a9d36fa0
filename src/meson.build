# No system call, clock or heap: the tests link these as they are.
pure_sources = files(
  'base/signals.cpp',
  'base/strings.cpp',
  'base/text.cpp',
  'config/command_line.cpp',
  'config/errno_names.cpp',
  'config/json.cpp',
  'config/options.cpp',
  'config/other_inits.cpp',
  'config/profile.cpp',
  'config/target.cpp',
  'config/values.cpp',
  'core/accounts.cpp',
  'core/census.cpp',
  'core/cgroup.cpp',
  'core/confinement.cpp',
  'core/drain.cpp',
  'core/finding.cpp',
  'core/forward.cpp',
  'core/hold.cpp',
  'core/http.cpp',
  'core/privileges.cpp',
  'core/process.cpp',
  'core/program.cpp',
  'core/request.cpp',
  'core/shells.cpp',
  'core/stop.cpp',
  'core/supervisor.cpp',
  'core/supervisor_hold.cpp',
  'core/tell.cpp',
  'core/wait.cpp',
)

system_sources = files(
  'main.cpp',
  'ctl/connection.cpp',
  'ctl/ctl.cpp',
  'ctl/relay.cpp',
  'os/children.cpp',
  'os/clock.cpp',
  'os/control.cpp',
  'os/diagnosis.cpp',
  'os/environment.cpp',
  'os/file.cpp',
  'os/install.cpp',
  'os/log.cpp',
  'os/pages.cpp',
  'os/path_search.cpp',
  'os/privileges.cpp',
  'os/probe.cpp',
  'os/processes.cpp',
  'os/shell.cpp',
  'os/signals.cpp',
  'os/spawn.cpp',
  'os/sys.cpp',
  'os/terminal.cpp',
  'run/coroner.cpp',
  'run/desk.cpp',
  'run/loop.cpp',
  'run/narrator.cpp',
  'run/prober.cpp',
  'run/prompt.cpp',
  'run/status.cpp',
  'run/warden.cpp',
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
system_sources += files(libseccomp.found() ? 'os/seccomp.cpp' : 'os/no_seccomp.cpp')
if meson.get_external_property('musl_sysroot', false)
  compile_args += '-DPODINIT_DEFERRED_LIBCAP'
  # Inlining a function that is called once would put its buffers into main's frame, and every run would pay for them.
  link_args += ['-fno-inline-functions-called-once', '-fconserve-stack']
  compile_args += link_args
  link_args += ['-Wl,--gc-sections', '-Wl,--build-id=none', '-Wl,-z,noseparate-code', '-Wl,-z,norelro',
                '-Wl,-T,' + meson.current_source_dir() / 'hot.ld']
endif

podinit = executable('podinit', pure_sources, system_sources, 'os/no_faults.cpp', version_header,
                     cpp_args: compile_args, dependencies: libraries, link_args: link_args, link_depends: 'hot.ld',
                     override_options: lean, install: true)
