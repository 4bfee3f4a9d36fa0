plugin_libraries = [dependency('nlohmann_json', required: get_option('plugin')), dependency('CLI11', required: get_option('plugin'))]
plugin_found = plugin_libraries[0].found() and plugin_libraries[1].found()
if plugin_found
  plugin = executable('kubectl-podinit',
    'attach.cpp',
    'banner.cpp',
    'binaries.cpp',
    'cleanup.cpp',
    'copy.cpp',
    'ctl.cpp',
    'debug.cpp',
    'entrypoint.cpp',
    'fields.cpp',
    'identity.cpp',
    'image.cpp',
    'inject.cpp',
    'kubectl.cpp',
    'main.cpp',
    'planning.cpp',
    'pod.cpp',
    'program.cpp',
    'selector.cpp',
    'startup.cpp',
    'surroundings.cpp',
    'volumes.cpp',
    'workload.cpp',
    version_header, include_directories: source_root, dependencies: plugin_libraries + dependency('threads'),
    override_options: ['b_sanitize=none'], install: true)
endif
