#include "why/watch.h"

#include <sys/stat.h>

#include <bit>

#include "os/clock.h"
#include "os/file_identity.h"
#include "proc/arguments.h"
#include "proc/container.h"

namespace podinit {
namespace {

constexpr std::size_t most_processes = 8192;
constexpr std::size_t most_glimpses = 512;
constexpr std::size_t most_descriptors = 262144;
constexpr std::size_t most_text = 64 << 20;
constexpr std::size_t longest_arguments = 4096;

// A command such as `nc -z` lives for about this long.
constexpr Micros glimpse_interval = 500;

template <class Visit>
void for_each_entry(int folder, const char* path, Visit visit) {
  const Fd opened = open_file(path, O_RDONLY, folder).value_or({});
  NumberedEntries entries(opened.get());
  for (int number = 0; (number = entries.next().value_or(NumberedEntries::end)) != NumberedEntries::end;) visit(number);
}

// Where the pod shares its processes, PID 1 is another container's. A visitor with an image of its own has nobody else
// in its container, and is to see everyone.
bool is_among_other_containers(int proc) {
  bool has_company = false;
  if (in_this_container(1).value_or(true)) return false;
  for_each_entry(proc, ".", [&](Pid pid) {
    has_company =
        has_company || (pid != ::getpid() && !generations_up_to(pid) && in_this_container(pid).value_or(false));
  });
  return has_company;
}

std::uint64_t id_in(Str status, Str key) {
  return parse_unsigned(word_at(value_after(status, key), 0), never).value_or(0);
}

}  // namespace

Watch::Watch(Micros until, Pid top) { outcome_ = watch(until, top); }

Result<const Answer*> Watch::answer() const {
  if (!answer_) return outcome_.error();
  return &*answer_;
}

Result<> Watch::watch(Micros until, Pid top) {
  TRY_LET(proc, open_file("/proc"));
  proc_ = std::move(proc);
  std::array<char, 16> self;
  if (parse_unsigned(read_link("self", self, proc_.get()).value_or(""), never) != ::getpid()) {
    return Error{"/proc", ESRCH};
  }
  room_ = Pages((2 * most_processes + most_glimpses) * sizeof(ProcessFiles) + most_descriptors * sizeof(Descriptor) +
                most_text);
  if (room_.empty()) return no_memory;
  std::span<std::byte> room = room_.as<std::byte>();
  earlier_ = Vector(carve<ProcessFiles>(room, most_processes + most_glimpses));
  processes_ = Vector(carve<ProcessFiles>(room, most_processes));
  descriptors_ = Vector(carve<Descriptor>(room, most_descriptors));
  free_text_ = carve<char>(room, most_text);
  shares_pids_ = is_among_other_containers(proc_.get());

  capture_.began_at = read_clock();
  list(earlier_, false);
  // The last look reads several times as many files as the first.
  catch_glimpses(until - 100 * millisecond - 8 * (read_clock() - capture_.began_at));
  capture_.taken_at = read_clock();
  list(processes_, true);
  read_tables(top != 0 || processes_.empty() ? ::getpid() : parse_stat(processes_[0].stat).value_or(ProcStat{}).pid);
  capture_.earlier = {earlier_.begin(), earlier_.size()};
  capture_.processes = {processes_.begin(), processes_.size()};
  capture_.is_big_endian = std::endian::native == std::endian::big;

  answer_room_ = Pages(Answer::storage_size(capture_));
  if (answer_room_.empty()) return no_memory;
  answer_.emplace(capture_, answer_room_.as<std::byte>(), top);
  return {};
}

// `text` is at the start of the free room.
Str Watch::keep(Str text) {
  free_text_ = free_text_.subspan(text.size());
  capture_.is_partial = capture_.is_partial || free_text_.empty();
  return text;
}

Str Watch::read(Arg pid, const char* name) {
  return keep(read_file(FixedText<48>("{}/{}", {pid, name}).c_str(), free_text_, proc_.get()).value_or(""));
}

void Watch::list(Vector<ProcessFiles>& into, bool in_full) {
  for_each_entry(proc_.get(), ".", [&](Pid pid) {
    if (pid == ::getpid() || (shares_pids_ && !in_this_container(pid).value_or(false))) return;
    if (into.size() < most_processes) return add_process(pid, into, in_full);
    capture_.is_partial = true;
  });
}

void Watch::add_process(Pid pid, Vector<ProcessFiles>& into, bool in_full) {
  ProcessFiles files{read(pid, "stat")};
  const std::optional<ProcStat> stat = parse_stat(files.stat);
  if (!stat) return;
  files.cmdline =
      keep(read_arguments(proc_.get(), *stat, free_text_.first(std::min(free_text_.size(), longest_arguments))));
  files.status = read(pid, "status");
  if (in_full) {
    // Root without CAP_SYS_PTRACE can look into another user's process only as that user.
    std::optional<FileIdentity> as_owner;
    files.descriptors = read_descriptors(pid);
    if (files.descriptors.empty()) {
      as_owner.emplace(id_in(files.status, "\nUid:"), id_in(files.status, "\nGid:"));
      files.descriptors = read_descriptors(pid);
    }
    files.wchan = read(pid, "wchan");
    files.syscall = read(pid, "syscall");
  }
  into.push(files);
}

// By the links alone: following one might lead into a file system that hangs. A link's mode is its descriptor's.
std::span<const Descriptor> Watch::read_descriptors(Pid pid) {
  const std::size_t start = descriptors_.size();
  const std::size_t share = most_descriptors / std::max<std::size_t>(earlier_.size(), 8);
  for_each_entry(proc_.get(), FixedText<32>("{}/fd", {pid}).c_str(), [&](int number) {
    if (descriptors_.size() - start >= share) return void(capture_.is_partial = true);
    const FixedText<48> path("{}/fd/{}", {pid, number});
    const Str target = keep(read_link(path.c_str(), free_text_, proc_.get()).value_or(""));
    struct stat link {};
    if (!target.starts_with("socket:")) SYS(fstatat, proc_.get(), path.c_str(), &link, AT_SYMLINK_NOFOLLOW).ignore();
    if (!target.empty()) descriptors_.push({target, number, (link.st_mode & S_IWUSR) != 0});
  });
  return {descriptors_.begin() + start, descriptors_.end()};
}

// The last word of loadavg is the last pid that was given out. A new process is noted once it runs its own program.
void Watch::catch_glimpses(Micros until) {
  constexpr Pid most_at_once = 4;
  const std::size_t most = std::min(earlier_.size() + most_glimpses, earlier_.capacity());
  for (Pid next = 0; time_until(until) > 0; sleep_for(earlier_.size() < most ? glimpse_interval : time_until(until))) {
    std::array<char, 128> buffer;
    const Str load = read_file("loadavg", buffer, proc_.get()).value_or("");
    const auto last = static_cast<Pid>(parse_unsigned(word_at(load, 4), 1 << 30).value_or(0));
    if (next == 0 || next > last) next = last + 1;
    for (Pid pid = std::max(next, last + 1 - most_at_once); pid <= last && earlier_.size() < most; ++pid) {
      const std::optional<ProcStat> stat = read_stat(pid);
      if (!stat || stat->forked) continue;
      const std::size_t noted = earlier_.size();
      add_process(pid, earlier_, false);
      // In the middle of its exec, a process has no arguments yet.
      if (earlier_.size() > noted && earlier_[noted].cmdline.empty()) earlier_.cut_to(noted);
      if (earlier_.size() > noted) earlier_[noted].status = {}, next = pid + 1;
    }
  }
}

// Through a process of the container, since a visitor may have a network and files of its own.
void Watch::read_tables(Pid pid) {
  capture_.tcp = read(pid, "net/tcp");
  capture_.tcp6 = read(pid, "net/tcp6");
  capture_.udp = read(pid, "net/udp");
  capture_.udp6 = read(pid, "net/udp6");
  capture_.unix_sockets = read(pid, "net/unix");
  capture_.locks = read(".", "locks");
  capture_.resolv_conf = read(pid, "root/etc/resolv.conf");
  if (capture_.resolv_conf.empty() && in_this_container(pid).value_or(false)) {
    capture_.resolv_conf = read("self", "root/etc/resolv.conf");
  }
}

}  // namespace podinit
