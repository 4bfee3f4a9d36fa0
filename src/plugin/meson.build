plugin_libraries = [dependency('nlohmann_json', required: get_option('plugin')), dependency('CLI11', required: get_option('plugin'))]
plugin_found = plugin_libraries[0].found() and plugin_libraries[1].found()
if plugin_found
  plugin_libraries += dependency('threads')
  plugin_settings = {'include_directories': source_root, 'dependencies': plugin_libraries,
                     'override_options': ['b_sanitize=none', 'unity=on', 'unity_size=100']}
  plugin_core = static_library('plugin-core',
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
    'manifests.cpp',
    'planning.cpp',
    'pod.cpp',
    'program.cpp',
    'selector.cpp',
    'startup.cpp',
    'surroundings.cpp',
    'unfit.cpp',
    'volumes.cpp',
    'workload.cpp',
    'wrapping.cpp',
    '../base/signals.cpp',
    '../base/strings.cpp',
    '../base/text.cpp',
    kwargs: plugin_settings)
  plugin = executable('kubectl-podinit', 'main.cpp', version_header, link_with: plugin_core, install: true,
                      kwargs: plugin_settings)
endif
