// Makes URLs and headers, good and bad, whose secret holds a marker among delimiters.
#pragma once

#include <random>
#include <string>
#include <vector>

namespace support {

class Planter {
 public:
  static constexpr const char* marker = "Zq9";

  explicit Planter(unsigned seed) : random_(seed) {}

  std::string url(const std::string& host) {
    const std::string scheme = pick({"http", "https", "postgres", "jdbc:postgresql", "redis", "mysql+driver", "mongodb",
                                     "sqlserver", "amqp", "tcp", "ftp"});
    const std::string place = host + pick({"", ":81", ":81", ":", ":bad", ",other:81"}) + pick({"", "/", "/app"});
    const std::string query = scheme == "sqlserver" ? ";password=" : pick({"?", "?password=", "?a=b&token="});
    const std::string user = pick({"", "u"}) + ":" + secret() + "@";
    return scheme + "://" + pick({user + place, place + query + secret(), user + place + query + secret()});
  }

  std::string header() { return pick({"Authorization: ", "X-Key:", "X-Key ", "X-Key="}) + secret(); }

  // A program's arguments with one secret, in a form that some real client takes.
  std::vector<std::string> arguments() {
    switch (random_() % 4) {
      case 0: return {url("db")};
      case 1: return {pick({"--password=", "--api-key=", "-p", "-a", "-sSu", "-Dtoken=", "PGPASSWORD="}) + secret()};
      case 2: return {pick({"--password", "--token", "-password", "-p", "-a", "-u", "-fsu", "AUTH"}), secret()};
      default: return {pick({"-H", "--header", "-sH"}), header()};
    }
  }

 private:
  std::string pick(const std::vector<std::string>& choices) { return choices[random_() % choices.size()]; }

  std::string secret() {
    std::string text;
    const auto count = 1 + random_() % 6;
    const auto marked = random_() % count;
    for (unsigned place = 0; place < count; ++place) {
      text +=
          place == marked ? marker : pick({marker, ":",   "/", "?", "#",  "@", "[",  "]",  ",",  ";",   "&",  "=",
                                           "%",    "%40", "+", "'", "\"", " ", "\n", "\\", "81", ":81", ",/", "://"});
    }
    return text;
  }

  std::mt19937 random_;
};

}  // namespace support
