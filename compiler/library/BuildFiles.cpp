#include "compiler/library/Sources.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace nttc {

Files writeBuildFiles(const Spec &spec, const Files &files) {
  std::vector<llvm::StringRef> sources;
  for (llvm::StringRef path : llvm::make_first_range(files))
    if (path.starts_with("src/") && (path.ends_with(".c") || path.ends_with(".S")))
      sources.push_back(path);
  const Replacements values{{"@VERSION@", NTTC_VERSION},
                            {"@MCU@", spec.device.name.str()},
                            {"@N@", std::to_string(spec.n)},
                            {"@Q@", std::to_string(spec.q)},
                            {"@SOURCES@", llvm::join(sources, " ")}};
  Files written{{spec.name + ".mk", runtimeFile(spec, "library/library.mk.in", values)}};
  for (llvm::StringRef path : {"CMakeLists.txt", "library.properties", "library.json",
                               "examples/square/square.ino", "examples/square_c/main.c",
                               "examples/square_c/Makefile", "examples/square_c/CMakeLists.txt"})
    written[path.str()] = runtimeFile(spec, "library/" + path.str() + ".in", values);
  return written;
}

} // namespace nttc
