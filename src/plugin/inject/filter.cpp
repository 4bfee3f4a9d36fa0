// The form of inject that is a filter of manifests.
#include <iostream>

#include "plugin/inject/inject.h"
#include "plugin/inject/manifests.h"
#include "plugin/inject/templates.h"
#include "plugin/util/terminal.h"

namespace plugin {

void inject_manifests(const InjectOptions& options) {
  if (options.image.empty() && !options.undo) {
    throw Failure("--image is required for manifests; to change a live workload with no image, give TYPE/NAME");
  }
  Manifests manifests = read_manifests(options.file);
  const Words remarks = change_templates(manifests.objects, {options.container, options.undo, {options.image}});
  std::cout << text_of(manifests) << std::flush;
  if (!std::cout) throw Failure("cannot write the manifests to stdout");
  for (const std::string& remark : remarks) say(remark);
}

}  // namespace plugin
