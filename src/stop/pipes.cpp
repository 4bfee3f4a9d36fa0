#include <algorithm>
#include <utility>

#include "stop/survey.h"

namespace podinit {
namespace {

using Pipes = HashTable<PipeEnds>;

// A bystander is not signalled while the command runs, and the command may be waiting for the filter.
bool holds_readers_back(const Process& writer, const Stop& stop) {
  return !ignores(writer, SIGTERM) && !writer.bounded && (writer.role == Role::work || stop.command == 0);
}

// Not towards an ancestor, as in `app < <(producer)`: the writer waits for that one.
StreamId feed_of(const Process& writer, StreamId output) {
  const Process* parent = writer.parent;
  const bool upwards =
      parent != nullptr && (parent->input == output || (parent->feeds_ancestor && parent->outputs[0] == output));
  return output == writer.input || upwards ? 0 : output;
}

void count_in_cycle(Pipes& pipes, const Process& process, int change) {
  if (process.input != 0) pipes[process.input].readers_in_cycle += change;
  for (const StreamId feed : process.feeds) {
    if (feed != 0) pipes[feed].writers_in_cycle += change;
  }
}

// Takes away whoever has no writer or no reader among the rest, until only cycles are left.
void find_cycles(std::span<Process> processes, Pipes& pipes) {
  for (Process& process : processes) {
    process.in_cycle = true;
    count_in_cycle(pipes, process, +1);
  }
  const auto is_read = [&](StreamId feed) { return feed != 0 && pipes[feed].readers_in_cycle > 0; };
  for (bool changed = true; std::exchange(changed, false);) {
    for (Process& process : processes) {
      const bool is_fed = process.input != 0 && pipes[process.input].writers_in_cycle > 0;
      if (!process.in_cycle || (is_fed && std::ranges::any_of(process.feeds, is_read))) continue;
      process.in_cycle = false;
      count_in_cycle(pipes, process, -1);
      changed = true;
    }
  }
}

}  // namespace

void survey_pipes(ProcessTable& table, const Stop& stop) {
  Pipes pipes = table.empty_pipes();
  bool hidden_writer = false;
  table.for_each_parents_first([&](Process& writer) {
    const std::array feeds{feed_of(writer, writer.outputs[0]), feed_of(writer, writer.outputs[1])};
    writer.feeds_ancestor = feeds[0] != writer.outputs[0];
    if (!holds_readers_back(writer, stop)) return;
    writer.feeds = feeds;
    hidden_writer = hidden_writer || writer.streams_hidden;
    for (const StreamId feed : feeds) {
      if (feed != 0) ++pipes[feed].writers;
    }
  });
  find_cycles(table.processes(), pipes);
  for (Process& reader : table.processes()) {
    const bool in_order = stop.side_of(reader).head_start != 0 || stop.now < stop.side_of(reader).begins_at ||
                          !stop.config->signals_groups();
    const bool fed =
        in_order && reader.input != 0 && !reader.in_cycle && (pipes[reader.input].writers > 0 || hidden_writer);
    if (fed || reader.input_ended_at == never) reader.input_ended_at = fed ? never : stop.now;
  }
}

void note_signalled_writers(ProcessTable& table) {
  Pipes pipes = table.empty_pipes();
  for (const Process& writer : table.processes()) {
    for (const StreamId feed : writer.feeds) {
      if (feed != 0 && writer.stop != StopState::untouched) pipes[feed].writer_signalled = true;
    }
  }
  for (Process& reader : table.processes()) {
    if (reader.input_ended_at == never && pipes[reader.input].writer_signalled) reader.writer_signalled = true;
  }
}

}  // namespace podinit
