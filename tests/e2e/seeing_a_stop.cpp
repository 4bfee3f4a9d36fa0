// --test-stop by one `docker run` or `podman run`, beside a real stop of the same image.
#include <algorithm>
#include <list>
#include <map>
#include <regex>
#include <sstream>

#include "e2e/engines.h"
#include "e2e/images.h"
#include "e2e/manual.h"

using namespace support;
using namespace e2e;

namespace {

constexpr std::size_t most_at_once = 6;

// An image takes Debian's programs from this machine's /usr, which each container mounts.
void make_root() {
  make_busybox_root();
  must(R"sh(set -e; cd root; ln -s usr/lib usr/lib64 .; mkdir -p var/lib/nginx var/log/nginx work
            cp $TEST_TOOLS/podinit .; cp -r /etc/java-* etc/; ln -s $(readlink -f /usr/bin/java) /usr/lib/postgresql/*/bin/* bin/
            tar -cf ../root.tar .; rm -r ../root)sh");
}

void import_image(const std::string& engine, const Image& image) {
  std::string words;
  for (const std::string& word : image.command) words += (words.empty() ? "\"" : ", \"") + word + "\"";
  const std::string tag = "tested-" + image.name;
  must(engine + " import -c 'ENV PATH=/bin:/usr/bin:/usr/sbin' -c 'WORKDIR /work' -c " +
       shell_quote("ENTRYPOINT [" + words + "]") + " root.tar " + tag);
  if (image.changes.empty()) return;
  // A build is slower, but `docker import` takes no STOPSIGNAL.
  std::string instructions = "FROM " + tag + "\n";
  for (const std::string& change : image.changes) instructions += change + "\n";
  must("mkdir -p context");
  write_file("context/Dockerfile", instructions);
  must(engine + " build --no-cache -t " + tag + " context");  // Podman's cache mixes up imports of one archive
}

// By folder, which is named for the image and for how it was stopped.
using Outcomes = std::map<std::string, Outcome>;

Outcomes stop_each(const std::string& engine, const std::vector<Image>& chosen) {
  Outcomes outcomes;
  std::list<std::pair<std::string, Child>> running;
  const auto await_fewer_than = [&](std::size_t most) {
    eventually("a container ends", [&] {
      running.remove_if([&](auto& one) {
        static_cast<void>(one.second.output());
        if (one.second.alive()) return false;
        outcomes[one.first] = {one.second.finish(), one.second.output()};
        return true;
      });
      return running.size() < most;
    });
  };
  for (const Image& image : chosen) {
    import_image(engine, image);
    for (const std::string how : {"plain", "test", "expect"}) {
      await_fewer_than(most_at_once);
      const std::string folder = image.name + "." + how;
      must("cp -r programs " + folder + " && chmod -R a+rwX " + folder);
      write_file(folder + "/is-ready", image.ready + " && sleep 0.5\n");  // a pid file comes before the main loop
      write_file(folder + "/is-saved", image.saved + "\n");
      const char* limit = image.fixes.empty() || image.unseen || image.ends_by_itself ? " 60" : " 4";
      running.emplace_back(
          folder, Child("sh -c " + shell_quote("cd " + folder + " && exec $TEST_SOURCE/tests/e2e/programs/stop-image " +
                                               engine + " tested-" + image.name + " " + how + limit)));
    }
  }
  await_fewer_than(1);
  return outcomes;
}

// The app's own output comes before it.
std::string report_in(const Outcome& outcome) {
  const std::size_t start = outcome.output.find("podinit: test stop");
  REQUIRE_MESSAGE(start != std::string::npos, outcome.output);
  std::istringstream lines(outcome.output.substr(start));
  std::string report;
  for (std::string line; std::getline(lines, line); report += line + "\n") {
    CHECK_MESSAGE(line.size() <= 100, line);
    if (line.starts_with("verdict: ")) return std::regex_replace(report + line, std::regex("\n {9}"), " ");
  }
  FAIL("no verdict in ", outcome.output);
  return report;
}

void check_verdicts(const Image& image, Outcomes& outcomes) {
  const Outcome& plain = outcomes[image.name + ".plain"];
  const Outcome& bare = outcomes[image.name + ".test"];
  const Outcome& expecting = outcomes[image.name + ".expect"];
  INFO(image.name, ", stopped by the engine with ", plain.status, ":\n", plain.output, "tested:\n", bare.output,
       "with --test-expect:\n", expecting.output);
  REQUIRE(plain.status != 125);
  const bool is_good =
      plain.status != 128 + SIGKILL && run("sh -c 'cd " + image.name + ".plain && sh is-saved'").status == 0;
  CHECK(is_good == image.fixes.empty());
  CHECK((expecting.status == 0) == is_good);
  CHECK((is_good ? bare.status != 1 : (bare.status == 0) == image.unseen));
  CHECK(has(report_in(bare), "verdict: PASS") == (bare.status == 0));
  const std::string report = report_in(expecting);
  for (const Fix& fix : image.fixes) {
    CHECK_MESSAGE(std::regex_search(report, std::regex("\nfix: [^\n]*" + fix.words)), fix.words);
    CHECK_MESSAGE(outcomes[fix.image + ".expect"].status == 0, fix.image);
  }
}

void compare(const std::string& engine, const std::vector<Image>& chosen) {
  make_root();
  write_image_programs("programs");
  Outcomes outcomes = stop_each(engine, chosen);
  for (const Image& image : chosen) check_verdicts(image, outcomes);
}

void check_verdict(const Outcome& outcome, int status, const std::vector<std::string>& parts) {
  CHECK_MESSAGE(outcome.status == status, outcome.output);
  for (const std::string& part : parts) CHECK_MESSAGE(has(outcome.output, part), part, " is not in ", outcome.output);
}

}  // namespace

TEST_CASE("--test-stop's verdict on each image is that of a real docker stop, and each fix that it names works") {
  compare(docker(), images());
}

TEST_CASE("--test-stop gives the same verdicts under Podman") {
  std::vector<Image> chosen = images();
  std::erase_if(chosen, [](const Image& image) { return !image.on_podman; });
  compare(podman(), chosen);

  must("mkdir build && cp $TEST_TOOLS/podinit build/");
  const std::string line =
      must("sed -n 's/^\\(podman run .*TEST_STOP.*\\)IMAGE$/\\1/p' $TEST_SOURCE/docs/testing-a-stop.md | tr -d '\\n'");
  check_verdict(run(line + "-v " + example("app") + ":/app:ro busybox:1.35 /app"), 0,
                {"as the image is shipped", "verdict: PASS"});
}

TEST_CASE("--test-stop fails the README's image as it is shipped and passes it with podinit, in the README's words") {
  build_example(docker(), "Containerfile.no-init", "example-app:0");
  must("mkdir -p build && cp $TEST_TOOLS/podinit build/");
  const std::string line =
      R"(docker run --rm --init -v "$PWD/build/podinit:/sbin/docker-init:ro" -e PODINIT_TEST_STOP=5s example-app:)";
  for (const std::string tag : {"0", "1"}) {
    const std::string command = shown_line("README.md", line + tag);
    const Outcome outcome = run(command);
    CHECK(outcome.status == (tag == "0" ? 1 : 0));
    check_as_shown("README.md", command, outcome.output);
  }
}

TEST_CASE("the example's CI job passes an image that saves, and fails one that does not or for which no test ran") {
  docker();
  must("mkdir root && cp $TEST_TOOLS/podinit root/");
  import_root("docker", "podinit:0.2.0", R"(ENTRYPOINT ["/podinit"])");
  const std::string job = must("sed -n 's/^ \\{10\\}//p' " + example("stop-gate.yaml"));
  const auto run_job = [&](const std::string& command, const std::string& script) {
    write_file("Dockerfile", "FROM busybox:1.35\nCOPY app /\nCMD " + command + "\n");
    write_file("job", script);
    return run("cp " + example("app") + " . && mkdir -p temp && RUNNER_TEMP=$PWD/temp bash -e job");
  };
  check_verdict(run_job(R"(["/app"])", job), 0, {"app: saved", "verdict: PASS"});
  check_verdict(run_job("trap 'exit 0' TERM; /app & wait", job), 1, {"verdict: FAIL"});
  const Outcome untested = run_job("true", std::regex_replace(job, std::regex(" --init"), ""));
  CHECK(untested.status == 1);
  CHECK_LACKS(untested.output, "verdict");
}
