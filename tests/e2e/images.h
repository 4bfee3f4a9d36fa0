// Images with real programs, good ones and faulty ones, for comparing the verdict of --test-stop with a real stop.
#pragma once

#include <string>
#include <vector>

namespace e2e {

// Words of the report's fix, and the image that results from following them.
struct Fix {
  std::string words;
  std::string image;
};

// Each runs in /work, with the files of write_image_programs.
struct Image {
  std::string name;
  std::vector<std::string> command;
  std::vector<Fix> fixes = {};            // an image is faulty if it has any
  std::vector<std::string> changes = {};  // further instructions
  std::string ready = "test -e ready";    // shell code, as is the next
  std::string saved = "test -s result";
  bool unseen = false;          // no outside view can see its fault, so that it passes with no --test-expect
  bool ends_by_itself = false;  // though it is faulty, and perhaps not soon
  bool on_podman = false;
};

std::vector<Image> images();
void write_image_programs(const std::string& folder);

}  // namespace e2e
