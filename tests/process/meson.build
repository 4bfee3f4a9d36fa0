process_tests = executable('process-tests',
  'confined_debugging.cpp',
  'control.cpp',
  'cost.cpp',
  'draining.cpp',
  'failed_launch.cpp',
  'field_cases.cpp',
  'filtering.cpp',
  'forwarding.cpp',
  'head_start.cpp',
  'hold_messages.cpp',
  'holding.cpp',
  'job_control.cpp',
  'log_filters.cpp',
  'options.cpp',
  'parents_first.cpp',
  'privileges.cpp',
  'probing.cpp',
  'prompt.cpp',
  'reporting.cpp',
  'restricted_proc.cpp',
  'running.cpp',
  'scene.cpp',
  'stop_signals.cpp',
  'stopping.cpp',
  'surroundings.cpp',
  'terminal.cpp',
  'time_limits.cpp',
  'traps.cpp',
  'verbs.cpp',
  'waiting.cpp',
  'waiting_http.cpp',
  'waiting_names.cpp',
  'waiting_redirects.cpp',
  'waiting_secrets.cpp',
  'waiting_urls.cpp',
  include_directories: test_roots, link_whole: support, override_options: plain)

# The cases mostly wait, so several shards can run on one core.
shards = 32
foreach shard : range(1, shards + 1)
  part = '@0@/@1@'.format(shard, shards)
  test('process ' + part, process_tests, args: ['--tap', '--shard=' + part], protocol: 'tap', suite: 'process',
       env: on_release + own_environment, depends: [own_podinit, test_programs], timeout: 1800)
  test('emulated ' + part, find_program(scripts / 'test-emulated'), protocol: 'tap', suite: 'emulated',
       args: [meson.project_build_root(), '--tap', '--shard=' + part], env: unperturbed,
       depends: [process_tests, test_programs], timeout: 1800)
endforeach
