# libFuzzer needs clang, so scripts/fuzz links it. Here it is compiled for the warnings and for clang-tidy.
static_library('fuzz-targets', 'fuzz.cpp', include_directories: test_roots, override_options: plain)

test('fuzzing', find_program(scripts / 'fuzz'), suite: 'fuzz', kwargs: script)
