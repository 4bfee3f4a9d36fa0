#include "stops/tree.h"

#include <random>

namespace stops {
namespace {

// What a stop means for a process, if each parent does as its own code says.
enum class Fate {
  told,       // it gets SIGTERM, and is waited for
  awaited,    // it gets no signal, and is waited for
  abandoned,  // a parent above it ends without waiting
};

struct Place {
  Fate fate = Fate::told;
  int depth = 0;
  bool may_be_long = true;    // no other long step comes before or after it
  bool late = false;          // a long step may come before its signal
  bool may_listen = true;     // a port here would not make a long job look like a server
  bool below_scripts = true;  // nothing but scripts lies between it and the init

  [[nodiscard]] Place child(Fate if_told) const {
    Place below = *this;
    ++below.depth;
    if (fate == Fate::told) below.fate = if_told;
    return below;
  }
};

// Each member that makes a process returns its command line, and adds the scripts that it needs to the tree.
// No expression holds two draws, whose order the compiler would be free to choose.
class Grower {
 public:
  explicit Grower(unsigned seed) : random_(seed) {}

  Tree grow() && {
    tree_.plan.ready = 0;
    // Under tini nothing outlives a command that dies at once, so most trees have one that does not.
    tree_.plan.command = one_in(4) ? process({}) : trapping_script({});
    return std::move(tree_);
  }

 private:
  static constexpr int deepest = 3;

  unsigned below(unsigned limit) { return static_cast<unsigned>(random_() % limit); }
  bool one_in(unsigned limit) { return below(limit) == 0; }
  std::string any_of(const std::vector<std::string>& choices) { return choices[random_() % choices.size()]; }

  std::string new_name(const std::string& kind) { return kind + std::to_string(++names_); }
  std::string new_work(const std::string& kind) { return tree_.work.emplace_back(new_name(kind)); }

  // A mimic that runs at the request.
  std::string mimic(const std::string& role, const std::string& name, const std::string& arguments) {
    ++tree_.plan.ready;
    return "mimic " + role + " " + name + " " + arguments;
  }

  std::string length(const Place& place) {
    return place.may_be_long && place.fate != Fate::abandoned && !one_in(3) ? "7000" : any_of({"100", "300", "600"});
  }

  std::string process(const Place& place) {
    if (place.depth >= deepest || (place.depth > 0 && one_in(2))) return leaf(place);
    if (one_in(6)) return deaf_parent(place);
    if (one_in(3)) return plain_script(place);
    return one_in(2) ? parent(place) : trapping_script(place);
  }

  std::string leaf(const Place& place) {
    // Mostly what can finish in this place: an app needs the signal, and a job its absence.
    const bool usual = !one_in(6);
    if (usual == (place.fate == Fate::awaited)) return job(place);
    return place.may_listen && one_in(3) ? app_with_store(place) : app(place);
  }

  std::string job(const Place& place) {
    const std::string name = new_work("job");
    const std::string role = any_of({"job", "careful"});
    return mimic(role, name, place.fate == Fate::awaited ? length(place) : "endless");
  }

  std::string app(const Place& place) {
    const std::string name = new_work("app");
    return mimic("app", name, length(place));
  }

  std::string app_with_store(const Place& place) {
    const std::string name = new_name("store");
    const std::string port = std::to_string(5000 + names_);
    const std::string store = mimic(any_of({"store", "listener"}), name, port);
    const std::string start = one_in(2) ? store + " &\n" : daemonize + store + "\n";
    return script(start + "exec " + app(place) + " " + port + "\n");
  }

  std::string parent(const Place& place) {
    const bool forwards = one_in(2);
    Place inside = place.child(forwards ? Fate::told : Fate::awaited);
    inside.below_scripts = false;
    const std::string name = new_name("parent");
    return mimic(forwards ? "forward" : "patient", name, process(inside));
  }

  // Below a script that ignores the signal, so do all programs that set no handler.
  std::string deaf_parent(const Place& place) {
    Place inside = place.child(Fate::awaited);
    inside.below_scripts = false;
    const std::string child = process(inside);
    if (one_in(2)) return mimic("deaf", new_name("parent"), child);
    const std::string start = "trap '' TERM\n" + maybe_ending_early();
    return script(start + child + "\nmimic job " + new_work("step") + " 100\n");
  }

  // A line that starts a child which ends before the request or soon after it, or none.
  std::string maybe_ending_early() {
    if (!one_in(3)) return "";
    return one_in(2) ? "/bin/true &\n" : mimic("job", new_name("early"), "50") + " &\n";
  }

  std::string script(const std::string& text) {
    const std::string name = new_name("file");
    tree_.plan.files[name] = text;
    return shells.at(below(shells.size())) + (" " + name);
  }

  std::string log_filter() {
    return any_of({"cat", "tee -a log", "/usr/bin/tee -a log", "while read -r line; do echo \"$line\"; done"});
  }

  // Lines that send all of a script's later output through a filter, or none.
  std::string maybe_logging() {
    if (!one_in(5)) return "";
    const std::string fifo = new_name("fifo");
    return "mkfifo " + fifo + "\n" + log_filter() + " <" + fifo + " &\nexec >" + fifo + "\n";
  }

  std::string maybe_piped(const std::string& command) { return one_in(4) ? command + " | " + log_filter() : command; }

  std::string announce() {
    ++tree_.plan.ready;
    return "echo ready\n";
  }

  std::string plain_script(const Place& place) {
    const Place inside = place.child(Fate::abandoned);
    std::string text = maybe_logging();
    std::string waits;
    for (unsigned left = below(3); left > 0; --left) {
      const std::string pid = new_name("pid");
      text += process(inside) + " & " + pid + "=$!\n";
      waits += "wait $" + pid + "\n";
    }
    text += maybe_ending_early();
    text += maybe_piped(process(inside)) + "\n" + waits;
    return script(text + "mimic job " + new_work("step") + " 100\n");
  }

  // What keeps a trapping script in the foreground. `place` is that of the command.
  std::string foreground(Place place, bool told) {
    switch (below(told ? 5 : 2)) {
      case 0:
        // Behind a trap, a port anywhere in the tree makes it a server.
        if (told && place.below_scripts && one_in(2)) {
          place.may_be_long = false;
        } else if (told && place.below_scripts) {
          place.may_listen = false;
        }
        return maybe_piped(process(place)) + "\n";
      case 1: return maybe_piped(job(place)) + "\n";
      case 2: return "while [ -z \"$stopping\" ]; do " + job(place) + "; done\n";
      case 3: return "set -e\nwhile [ -z \"$stopping\" ]; do sleep 1; done\n";
      default: return "while [ -z \"$stopping\" ]; do " + any_of({"sleep 60", "tail -f /dev/null"}) + "; done\n";
    }
  }

  // The parts of a trapping script that deal with its background jobs and daemons.
  struct Background {
    std::string starts;
    std::string kills;
    std::string waits;
  };

  void add_background_job(Background& all, const Place& place, bool waits) {
    const bool kills = one_in(2) && (waits || !place.late);
    const Fate if_awaited = kills ? Fate::told : Fate::awaited;
    const std::string pid = new_name("pid");
    all.starts += process(place.child(waits ? if_awaited : Fate::abandoned)) + " & " + pid + "=$!\n";
    if (kills) all.kills += "  kill $" + pid + " || :\n";
    // bash forgets a job's end if a trapped signal breaks into `wait` just then, and would wait for it for ever.
    all.waits += "  kill -0 $" + pid + " 2>/dev/null && wait $" + pid + " || :\n";
  }

  void add_daemon(Background& all, const Place& place) {
    const std::string file = new_name("pidfile");
    const std::string daemon = app(place.child(Fate::told));
    all.starts += daemonize + script("echo $$ >" + file + "\nexec " + daemon + "\n") + "\n";
    all.kills += "  kill $(cat " + file + ")\n";
    all.waits += "  while kill -0 $(cat " + file + ") 2>/dev/null; do sleep 0.5; done\n";
  }

  // Its foreground command, its background jobs and its clean-up end one after the other, so only one may be long.
  std::string trapping_script(const Place& place) {
    const bool told = place.fate != Fate::awaited;
    const bool has_foreground = one_in(2);
    const bool waits = !one_in(5);
    Place first = place.child(Fate::awaited);
    Place second = place;
    Place third = place;
    first.may_be_long &= has_foreground && one_in(2);
    second.may_be_long &= !first.may_be_long && !one_in(4);
    second.late |= first.may_be_long;
    third.may_be_long &= !first.may_be_long && !second.may_be_long;

    Background background;
    for (unsigned left = below(3) + (has_foreground ? 0 : 1); left > 0; --left) {
      add_background_job(background, second, waits);
    }
    if (told && waits && one_in(4)) add_daemon(background, second);
    std::string clean_up = "  mimic job " + new_work("cleanup");
    clean_up += " " + length(third) + "\n";

    std::string text = maybe_logging();
    text += "stop() {\n" + background.kills + (waits ? background.waits : "") + clean_up + "  exit 0\n}\n";
    const bool sets_flag = has_foreground && one_in(2);
    text += sets_flag ? "trap stopping=1 TERM\n" : "trap stop TERM\n";
    text += background.starts + maybe_ending_early();
    text += announce();
    if (has_foreground) text += foreground(first, told);
    if (!told) return script(text + background.waits + clean_up);
    // It stays until the signal comes, or its end would race with that.
    const std::string stay = sets_flag ? "sleep 0.5" : "sleep 999 & wait";
    return script(text + "while [ -z \"$stopping\" ]; do " + stay + "; done\nstop\n");
  }

  std::mt19937 random_;
  int names_ = 0;
  Tree tree_;
};

}  // namespace

Tree grow_tree(unsigned seed) { return Grower(seed).grow(); }

}  // namespace stops
