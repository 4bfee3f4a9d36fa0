// Real clients, each stuck on a dropped SYN, a silent peer and a silent name server, over IPv4 and IPv6.
#include "why/asking.h"

using namespace support;

namespace {

// A network with the silent peers. They are in a container of their own.
class Network {
 public:
  Network() : peers_(python + " " + program_file("silent.py")) {
    peers_.await("ready");
    must("touch network");
  }

  [[nodiscard]] Container start(const std::string& command, const std::string& name_server = "127.0.0.1") const {
    const std::string file = "resolv-" + std::to_string(name_server.size());
    if (read_file(file).empty()) write_file(file, "nameserver " + name_server + "\noptions timeout:30 attempts:5\n");
    const std::string network = "/proc/" + std::to_string(peers_.pid()) + "/ns/net";
    Container container("env -i PATH=\"$PATH\" nsenter --net=network " + as_stranger + command, {.mount_proc = false},
                        "mount --bind " + file + " /etc/resolv.conf; mount --bind " + network +
                            " network; mount -t proc proc /proc; echo mounted");
    container.await("mounted");
    return container;
  }

 private:
  Container peers_;
};

// `client` takes a URL, and `name` is how why names it.
void check_client(const std::string& client, const std::string& name, const std::string& scheme = "http") {
  const Network network;
  std::vector<Scene> scenes;
  const std::string lead = "likely cause: " + name + " ";
  const auto add = [&](const std::string& place, const std::string& name_server, const std::string& words) {
    scenes.push_back(
        {network.start(sh(client + " '" + scheme + "://" + place + "/x'; exit"), name_server), lead + words});
  };
  add("127.0.0.1:7001", "127.0.0.1", "cannot reach 127.0.0.1:7001");
  add("[::1]:7001", "::1", R"(cannot reach \[::1\]:7001)");
  add("127.0.0.1:7002", "127.0.0.1", "waits for a reply from 127.0.0.1:7002");
  add("[::1]:7002", "::1", R"(waits for a reply from \[::1\]:7002)");
  add("db.example:80", "127.0.0.1", "waits for a DNS answer from 127.0.0.1:53");
  add("db.example:80", "::1", R"(waits for a DNS answer from \[::1\]:53)");
  check_conclusions(scenes);
}

}  // namespace

TEST_SUITE_BEGIN("the network");

TEST_CASE("why names what curl waits for") { check_client("curl -gs", "curl"); }

TEST_CASE("why names what wget waits for") { check_client("wget -qO-", "wget"); }

TEST_CASE("why names what psql waits for") { check_client("psql -U app", "psql", "postgresql"); }

TEST_CASE("why names what Python waits for") {
  check_client(python + " " + program_file("fetch.py"), "python3 fetch.py");
}

TEST_CASE("why names what Node waits for") { check_client("node " + program_file("fetch.js"), "node fetch.js"); }

TEST_CASE("why names what a Go program waits for") {
  must("CGO_ENABLED=0 GOCACHE=$PWD/cache GOPATH=$PWD/go go build -o fetch " + program_file("fetch.go"));
  check_client("./fetch", "fetch");
}

TEST_CASE("why names what a JVM waits for") {
  must("javac " + program_file("Fetch.java"));
  check_client("java -Xshare:auto -XX:TieredStopAtLevel=1 -XX:-UsePerfData -cp . Fetch", "java");
}

TEST_CASE("why names the name server of musl, which does not connect its socket, and that of a loop around nslookup") {
  const Network network;
  must("cp $(dirname \"$TEST_BINARY\")/podinit-shell .");
  std::vector<Scene> scenes;
  scenes.push_back({network.start("./podinit-shell wget -qO- http://db.example/"),
                    "likely cause: podinit-shell probably waits for a DNS answer from 127.0.0.1:53"});
  scenes.push_back({network.start(sh("until busybox nslookup db; do sleep 2; done")),
                    "likely cause: busybox waits for a DNS answer from 127.0.0.1:53"});
  check_conclusions(scenes);
}

TEST_CASE("a server that only listens is not stuck, with workers, idle clients or an idle connection of its own") {
  const Network network;
  write_file("nginx.conf",
             "daemon off; worker_processes 4; pid nginx.pid; error_log stderr; events {} http { access_log off;"
             "client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;"
             "server { listen 8080; } }");
  const std::string node = "require('net').createServer().listen(8081); require('net').connect(7002, '127.0.0.1')";
  std::vector<Scene> scenes;
  scenes.push_back(
      {network.start("podinit -- nginx -p . -c nginx.conf -e stderr"), "not stuck: nginx is listening on port 8080"});
  scenes.push_back({network.start("node -e \"" + node + "\""),
                    "not stuck: node is listening on port 8081, and has a socket open to 127.0.0.1:7002"});
  scenes.push_back({network.start(sh(python + " -m http.server 8082 & tail -f /dev/null")),
                    "not stuck: python3 http.server is listening on port 8082"});
  const Container client = network.start(sh("until sleep 1000 | busybox nc 127.0.0.1 8080; do sleep 0.1; done"));
  check_conclusions(scenes);
  CHECK_HAS(scenes[0].container.exec("podinit ctl why").output, "] and 3 alike  is listening on port 8080\n");
}

TEST_CASE("with no right to read a process's descriptors, why goes by its user's sockets, and says so") {
  const Network network;
  const Container container = network.start("curl -s http://127.0.0.1:7002/");
  std::string answer;
  INFO(answer);
  eventually("the cause is named", [&] {
    answer = container.exec(std::string("exec ") + as_nobody + "podinit ctl why").output;
    return has(answer, "curl probably waits for a reply from 127.0.0.1:7002\n");
  });
  CHECK_HAS(answer, "cannot read:    the files and sockets of 1 process");
}
