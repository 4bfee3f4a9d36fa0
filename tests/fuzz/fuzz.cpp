// libFuzzer targets for every parser. FUZZ_TARGET picks one; each has a folder of that name in seeds/.
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

#include "config/command_line.h"
#include "config/secrets.h"
#include "config/target_list.h"
#include "config/values.h"
#include "confine/accounts.h"
#include "confine/errno_names.h"
#include "confine/privileges.h"
#include "confine/profile.h"
#include "control/request.h"
#include "launch/cgroup.h"
#include "launch/program.h"
#include "proc/process.h"
#include "unit/recording_compiler.h"
#include "wait/dialogue.h"
#include "wait/dns/hosts.h"
#include "wait/dns/reply.h"
#include "wait/dns/resolver_settings.h"
#include "wait/last_line.h"
#include "why/words.h"

namespace {

using namespace podinit;

void require(bool holds) {
  if (!holds) std::abort();
}

bool lies_in(Str part, Str whole) {
  return part.empty() || (part.begin() >= whole.begin() && part.end() <= whole.end());
}

// Lines are arguments, and those with a leading $ are variables.
void options(Str input) {
  std::vector<std::string> lines;
  while (!input.empty()) lines.emplace_back(take_until(input, '\n'));
  std::vector<char*> arguments;
  std::vector<char*> environment;
  for (std::string& line : lines) {
    line.starts_with('$') ? environment.push_back(&line[1]) : arguments.push_back(line.data());
  }
  arguments.push_back(nullptr);
  environment.push_back(nullptr);
  static std::vector<Str> room(Config::list_room);
  Config config;
  config.use_storage(room);
  FixedText<512> error;
  read_config(arguments.data(), environment.data(), config, error);
  if (!error.empty() || config.job != Job::run) return;
  require(config.command != nullptr || config.pause || !config.targets.empty());
  require(config.drain >= 0 && config.timeout >= 0 && config.targets.size() <= Config::most_targets);
  for (const Str header : config.http.headers) require(header.find_first_of("\r\n") == Str::npos);
  static std::vector<char> secrets(secrets_room);
  hide_secrets(config, secrets);
}

void durations(Str input) {
  if (const auto duration = parse_duration(input)) {
    const auto again = parse_duration(FixedText<64>("{t}", {*duration}).view());
    require(*duration >= 0 && again && *again <= *duration && *duration - *again < second);
  }
  if (const auto signal = parse_signal(input)) require(*signal >= 1 && *signal <= last_signal);
  if (const auto code = parse_errno(input)) require(*code >= 0 && *code <= largest_errno);
  Str unknown;
  require(parse_hold_words(input, unknown) < 8 && lies_in(unknown, input));
}

// Whatever the text is, it can be made a password, and then nothing of it is shown.
void check_as_password(Str input) {
  constexpr Str marker = "Zq9Zq9";
  const std::string secret = std::string(marker) + std::string(input) + std::string(marker);
  for (const std::string scheme : {"http", "postgres", "sqlserver"}) {
    for (const std::string& url : {scheme + "://u:" + secret + "@db/app", scheme + "://db/app?password=" + secret}) {
      FixedText<4096> text;
      add_shown(text, url);
      require(text.view().find(marker) == Str::npos);
    }
  }
}

void targets(Str input) {
  check_as_password(input);
  FixedText<4096> text;
  add_shown(text, input);
  for (TargetList list(input); !list.empty();) require(lies_in(list.take().text, input));
  Target target;
  if (parse_target(input, target) != nullptr) return;
  require(lies_in(target.userinfo, input) && lies_in(target.path, input) && lies_in(target.query, input));
  for (const Endpoint& endpoint : target.hosts()) {
    FixedText<256> host;
    endpoint.add_host(host);
    require(target.names_host ? lies_in(endpoint.host, input) : endpoint.is_path());
    require(!host.empty() && (endpoint.port != 0 || target.kind == Target::Kind::dns));
  }
  const HttpOptions options;
  target.http = &options;
  FixedText<longest_dialogue> request;
  write_request(target, request);
  require(!request.overflowed() && (request.empty() || !contains(text.view(), '?')));
  if (target.kind == Target::Kind::http) require(request.view().find("\r\n\r\n") == request.size() - 4);
}

ProbeResult judge(const Target& target, Str bytes, std::size_t step, ServerReply& reply) {
  for (;; bytes = skip(bytes, step)) {
    if (const auto verdict = reply.take(target, first(bytes, step))) return *verdict;
    require(!bytes.empty());
  }
}

// Every reply gets a verdict, and the same one however it is cut into packets.
void replies(Str asked, Str input) {
  const HttpOptions options;
  Target target;
  require(parse_target(asked, target) == nullptr);
  target.http = &options;
  ServerReply whole;
  ServerReply dripped;
  const ProbeResult verdict = judge(target, input, input.size(), whole);
  require(verdict == judge(target, input, 1, dripped));
  if (verdict.kind != ProbeResult::Kind::redirected) return;
  require(whole.location() == dripped.location());
  FixedText<longest_redirect> url;
  add_redirect_url(url, target, whole.location());
  targets(url.view());
}

void http(Str input) { replies("http://host:81/a/b?c", input); }
void mysql(Str input) { replies("mysql://db", input); }
void postgres(Str input) { replies("postgres://db", input); }
void redis(Str input) {
  replies("redis://db", input);
  replies("redis://:password@db", input);
}

void last_line(Str input) {
  LastLine line;
  line.take(input);
  require(line.view().size() <= 200 && !contains(line.view(), '\n') && !contains(line.view(), '\0'));
}

// The first line is a name, and the rest serves as each file.
void names(Str input) {
  Str file = input;
  const Str name = take_until(file, '\n');
  for (Str hosts = file; !hosts.empty();) require(lies_in(take_listed_address(hosts, name), file));
  const ResolverSettings settings =
      read_resolver_settings({.resolv_conf = file, .res_options = name, .host_name = name});
  require(lies_in(settings.search, input) && settings.ndots <= 15 && settings.attempts >= 1 &&
          settings.timeout >= second);
  for (const Str server : settings.servers) require(lies_in(server, file));
  Candidates candidates(name, settings);
  for (Str candidate; !(candidate = candidates.next()).empty();) {
    require(candidate.size() <= Candidates::longest && !candidate.ends_with('.'));
    require(candidate.starts_with(first(name, name.size() - 1)));
  }
}

// Addresses come only from a reply with the query's id and question.
void dns(Str input) {
  const std::vector<unsigned char> query{'i', 'd', 1, 0, 0, 1, 0, 0, 0, 0, 0, 0, 2, 'd', 'b', 0, 0, 1, 0, 1};
  std::vector<unsigned char> reply(input.begin(), input.end());
  Addresses found(80);
  require((read_dns_reply(query, reply, found) == DnsReply::addresses) == !found.empty());
  require(found.empty() || (input.starts_with("id") && equal_any_case(first(skip(input, 13), 2), "db")));
}

void control(Str input) {
  if (const auto request = parse_request(input)) require(request->code >= 0 && request->code <= 255);
  const FixedText<512> escaped("{v}{j}", {input, input});
  for (const char c : escaped.view()) require(static_cast<unsigned char>(c) >= ' ' && c != 0x7f);
}

void proc(Str input) {
  const auto process = parse_stat(input);
  if (process) require(process->pid > 0 && process->name.back() == '\0' && process->started >= 0);
  Facts stat{process.value_or(ProcStat{})};
  apply_status(stat, input, input);
  stream_id(input);
  classify(stat, input, false);
  std::array<Id, 4> groups{};
  if (const auto privileges = parse_privileges(input, groups)) require(privileges->groups.size() <= groups.size());
  if (const auto counter = find_oom_counter(input)) require(lies_in(counter->group, input));
  parse_oom_kills(input);
  Str home;
  FixedText<256> error;
  const Account account = resolve_account(first(input, input.find('\n')), {input, input}, groups, home, error);
  require(account.uid <= 0x7fffffff && account.groups.size() <= groups.size());
}

// The tables and then each process's files, with a | after each. Every process is also taken for an earlier one.
void why(Str input) {
  Capture capture{.taken_at = 1000 * second, .began_at = 997 * second};
  for (Str* table : {&capture.tcp, &capture.udp6, &capture.unix_sockets, &capture.locks, &capture.resolv_conf}) {
    *table = take_until(input, '|');
  }
  std::array<ProcessFiles, 8> processes;
  std::array<Descriptor, 8> descriptors;
  for (std::size_t index = 0; ProcessFiles & files : processes) {
    for (Str* file : {&files.stat, &files.cmdline, &files.status, &files.wchan, &files.syscall}) {
      *file = take_until(input, '|');
    }
    descriptors[index] = {take_until(input, '|'), static_cast<int>(index % 4), index % 2 == 0};
    files.descriptors = std::span(descriptors).subspan(index++, 1);
  }
  capture.processes = std::span(processes).first(5);
  capture.earlier = processes;
  std::vector<std::byte> storage(Answer::storage_size(capture));
  const Answer answer(capture, storage);
  std::vector<char> room(room_for_words(capture.processes.size()));
  Text text(room);
  Wording{answer}.write_text(text);
  Wording{answer}.write_json(text);
  for (const char c : text.view()) require(c == '\n' || !is_control(c));
}

void headers(Str input) {
  const ProgramHeader header = parse_program_header(input);
  require(lies_in(header.interpreter, input) && lies_in(header.argument, input) &&
          !machine_name(header.machine).empty());
}

void profiles(Str input) {
  const RecordingCompiler::Outcome outcome = RecordingCompiler::compile(input);
  require(!outcome.error.empty() || outcome.calls.starts_with("default"));
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const std::map<std::string, void (*)(Str)> all{
      {"options", options},   {"durations", durations}, {"targets", targets},  {"http", http},         {"mysql", mysql},
      {"postgres", postgres}, {"redis", redis},         {"stderr", last_line}, {"names", names},       {"dns", dns},
      {"control", control},   {"proc", proc},           {"headers", headers},  {"profiles", profiles}, {"why", why}};
  static const auto target = all.at(std::getenv("FUZZ_TARGET"));
  target({reinterpret_cast<const char*>(data), size});
  return 0;
}
