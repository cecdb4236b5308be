#include "compiler/spec/SchemeKeys.h"

#include "compiler/input/Words.h"

#include "llvm/ADT/STLExtras.h"

namespace nttc {
namespace {

void refuseOthersKeys(KeyReader &keys, llvm::ArrayRef<SchemeFamily> families,
                      const SchemeFamily &own) {
  for (const SchemeFamily &other : families)
    for (llvm::StringRef key : other.keys)
      if (keys.has(key.str()) && !llvm::is_contained(own.keys, key))
        keys.fail(key.str(), key + " is for " + other.title + " alone",
                  own.standard.empty()
                      ? "leave it out"
                      : ("leave it out: " + own.standard + " fixes " + own.title).str());
}

void fixRing(KeyReader &keys, llvm::StringRef title, const FixedRing &ring, Spec &spec) {
  auto refuse = [&](const std::string &key, const std::string &value) {
    keys.fail(key, title + " fixes " + key + " = " + value, "leave " + key + " out");
  };
  auto fix = [&](const std::string &key, int64_t value) {
    if (keys.integer(key).value_or(value) != value)
      refuse(key, std::to_string(value));
    return value;
  };
  spec.n = fix("n", ring.n);
  spec.q = fix("q", ring.q);
  spec.layers = fix("layers", ring.layers);
  spec.ways.assign(ring.layers, 2);
  spec.root = fix("root", ring.root);
  using Names = llvm::ArrayRef<llvm::StringRef>;
  for (const auto &[key, names] : {std::pair{"wrap", Names(kWrapNames)}, {"order", kOrderNames}})
    if (keys.hasList(key) || keys.choice(key, names) != 0)
      refuse(key, '"' + names.front().str() + '"');
}

} // namespace

std::vector<llvm::StringRef> kindNames(llvm::ArrayRef<SchemeFamily> families) {
  std::vector<llvm::StringRef> names;
  for (const SchemeFamily &family : families)
    for (const SchemeKind &kind : family.kinds)
      names.push_back(kind.name);
  return names;
}

bool readScheme(KeyReader &keys, llvm::ArrayRef<SchemeFamily> families, Spec &spec) {
  if (!keys.hasTable("scheme"))
    return false;
  const std::vector<llvm::StringRef> names = kindNames(families);
  if (!keys.has("scheme.kind"))
    keys.fail("scheme", "the scheme does not give its kind",
              "add kind under [scheme]: " + listChoices(names));
  size_t kind = keys.choice("scheme.kind", names);
  const SchemeFamily *family = families.begin();
  for (; kind >= family->kinds.size(); ++family)
    kind -= family->kinds.size();
  refuseOthersKeys(keys, families, *family);
  spec.scheme = family->read(keys, kind);
  const std::optional<FixedRing> &ring = family->kinds[kind].ring;
  if (ring)
    fixRing(keys, family->title, *ring, spec);
  return ring.has_value();
}

} // namespace nttc
