#include "compiler/spec/Decode.h"

#include "compiler/input/Words.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/ConvertUTF.h"

#include <optional>

namespace nttc {
namespace {

constexpr size_t kLargestSpec = 1'000'000;
constexpr unsigned kDeepestNesting = 16;

std::optional<std::string> toUtf8(llvm::StringRef bytes) {
  std::string marked = bytes.str();
  // A spec opens with an ASCII character, so a zero beside it is UTF-16 without its mark.
  if (bytes.size() >= 2 && (bytes[0] == 0) != (bytes[1] == 0))
    marked.insert(0, bytes[0] == 0 ? "\xfe\xff" : "\xff\xfe");
  if (!marked.starts_with("\xfe\xff") && !marked.starts_with("\xff\xfe"))
    return marked;
  std::string text;
  if (!llvm::convertUTF16ToUTF8String(llvm::ArrayRef(marked.data(), marked.size()), text))
    return std::nullopt;
  return text;
}

std::string withLineFeeds(llvm::StringRef text) {
  std::string result;
  for (size_t at = 0; at < text.size(); ++at)
    if (!text.substr(at).starts_with("\r\n"))
      result += text[at] == '\r' ? '\n' : text[at];
  return result;
}

/// The length of the TOML string that `text` opens with. An unclosed one ends with its line.
size_t stringLength(llvm::StringRef text) {
  bool multiline = text.starts_with(R"(""")") || text.starts_with("'''");
  llvm::StringRef delimiter = text.take_front(multiline ? 3 : 1);
  size_t at = delimiter.size();
  while (at < text.size() && !text.substr(at).starts_with(delimiter)) {
    if (!multiline && text[at] == '\n')
      return at;
    at += text[at] == '\\' && text[0] == '"' ? 2 : 1;
  }
  at += delimiter.size();
  // One or two quotes may stand just inside the closing three.
  while (multiline && at < text.size() && text[at] == text[0])
    ++at;
  return std::min(at, text.size());
}

/// A bare value in the letter case that TOML insists on.
std::string foldValue(llvm::StringRef word) {
  bool isLiteral = word.equals_insensitive("true") || word.equals_insensitive("false") ||
                   parseInteger(word).has_value();
  return isLiteral ? word.lower() : word.str();
}

/// Drops comments, which may be in any encoding, and refuses what would exhaust the parser's stack.
llvm::Expected<std::string> screen(llvm::StringRef text, llvm::StringRef fileName) {
  std::string result;
  unsigned brackets = 0;
  unsigned dots = 0;
  char previous = '\n';
  while (!text.empty()) {
    // Text pasted from a web page has no-break spaces.
    if (text.consume_front("\xc2\xa0")) {
      result += ' ';
      continue;
    }
    char first = text.front();
    llvm::StringRef piece = text.take_front();
    if (first == '#')
      piece = text.take_until([](char character) { return character == '\n'; });
    else if (first == '"' || first == '\'')
      piece = text.take_front(stringLength(text));
    else if (isIdentifierCharacter(first))
      piece = text.take_while(isIdentifierCharacter);
    else if (first == '[' || first == '{')
      ++brackets;
    else if ((first == ']' || first == '}') && brackets > 0)
      --brackets;
    else if (first == '.')
      ++dots;
    else if (first == '\n' || first == ',')
      dots = 0;
    if (brackets + dots > kDeepestNesting) {
      auto line = static_cast<unsigned>(llvm::count(result, '\n') + 1);
      auto column = static_cast<unsigned>(result.size() - result.rfind('\n'));
      return inputError({fileName.str(), line, column}, "the spec is nested too deeply",
                        "a spec has only keys, and the tables [budget], [constants], "
                        "[functions] and [scheme]");
    }
    if (first != '#')
      result += previous == '=' ? foldValue(piece) : piece.str();
    if (first != ' ' && first != '\t')
      previous = first;
    text = text.drop_front(piece.size());
  }
  return result;
}

} // namespace

llvm::Expected<std::string> decodeSpec(llvm::StringRef bytes, llvm::StringRef fileName) {
  Place file{fileName.str()};
  if (bytes.size() > kLargestSpec)
    return inputError(file, "the spec is too large: over 1 MB",
                      "a spec is a few lines of TOML; check that this is the right file");
  std::optional<std::string> utf8 = toUtf8(bytes);
  if (!utf8 || utf8->find('\0') != std::string::npos)
    return inputError(file, "the spec is not text in UTF-8 or UTF-16",
                      "save it as UTF-8, or check that this is the right file");
  llvm::StringRef text = *utf8;
  while (text.consume_front("\xef\xbb\xbf")) {
  }
  return screen(withLineFeeds(text), fileName);
}

} // namespace nttc
