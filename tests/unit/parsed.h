// A command line and an environment, read as podinit reads them.
#pragma once

#include <vector>

#include "config/command_line.h"
#include "unit/unit.h"

struct Parsed {
  explicit Parsed(std::vector<std::string> line, std::vector<std::string> environment = {})
      : words(std::move(line)), variables(std::move(environment)), arguments(pointers(words)) {
    config.use_storage(room);
    config.has_tls = true;
    read_config(arguments.data(), pointers(variables).data(), config, error);
  }

  static std::vector<char*> pointers(std::vector<std::string>& strings) {
    std::vector<char*> all(strings.size() + 1);
    for (std::size_t i = 0; i < strings.size(); ++i) all[i] = strings[i].data();
    return all;
  }

  std::vector<std::string> words;
  std::vector<std::string> variables;
  std::vector<char*> arguments;
  std::vector<Str> room = std::vector<Str>(Config::list_room);
  Config config;
  FixedText<512> error;
};
