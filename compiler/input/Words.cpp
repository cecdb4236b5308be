#include "compiler/input/Words.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

#include <algorithm>

namespace nttc {

bool isIdentifierCharacter(char character) { return llvm::isAlnum(character) || character == '_'; }

bool isIdentifier(llvm::StringRef text) {
  return !text.empty() && !llvm::isDigit(text.front()) && llvm::all_of(text, isIdentifierCharacter);
}

bool isKeyword(llvm::StringRef word) {
  constexpr llvm::StringRef kKeywords =
      "alignas alignof and and_eq asm auto bitand bitor bool break case catch char class compl "
      "concept const consteval constexpr constinit const_cast continue decltype default delete do "
      "double dynamic_cast else enum explicit export extern false float for friend goto if inline "
      "int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private "
      "protected public register reinterpret_cast requires restrict return short signed sizeof "
      "static static_assert static_cast struct switch template this thread_local throw true try "
      "typedef typeid typename typeof union unsigned using virtual void volatile while xor xor_eq";
  return llvm::is_contained(llvm::split(kKeywords, ' '), word);
}

std::optional<int64_t> parseInteger(llvm::StringRef text) {
  std::string plain = text.trim().lower();
  std::erase(plain, '_');
  llvm::StringRef digits = plain;
  bool negative = digits.consume_front("-");
  if (!negative)
    digits.consume_front("+");
  unsigned radix = 10;
  if (digits.consume_front("0x"))
    radix = 16;
  else if (digits.consume_front("0o"))
    radix = 8;
  else if (digits.consume_front("0b"))
    radix = 2;
  int64_t value = 0;
  if (digits.starts_with("-") || digits.getAsInteger(radix, value))
    return std::nullopt;
  return negative ? -value : value;
}

std::string quote(llvm::StringRef text) {
  constexpr size_t kLongest = 48;
  std::string shown = text.take_front(kLongest).str();
  if (!llvm::json::isUTF8(shown))
    shown = llvm::json::fixUTF8(shown);
  std::ranges::replace_if(shown, [](unsigned char byte) { return byte < ' ' || byte == 127; }, '?');
  return "'" + shown + (text.size() > kLongest ? "...'" : "'");
}

std::string listChoices(llvm::ArrayRef<llvm::StringRef> choices) {
  if (choices.size() < 2)
    return llvm::join(choices, "");
  return llvm::join(choices.drop_back(), ", ") + " or " + choices.back().str();
}

std::string didYouMean(llvm::StringRef word, llvm::ArrayRef<llvm::StringRef> candidates) {
  // Two edits cover a swapped pair of letters, but would turn any short word into any other.
  unsigned best = word.size() < 3 ? 2 : 3 + std::min<unsigned>(word.size() / 8, 2);
  llvm::StringRef nearest;
  for (llvm::StringRef candidate : candidates) {
    unsigned distance = word.edit_distance_insensitive(candidate, true, best);
    if (word.size() >= 3 && candidate.contains_insensitive(word))
      distance = std::min(distance, 2U);
    if (distance == 2 && std::ranges::is_permutation(word.lower(), candidate))
      distance = 1;
    if (distance < best) {
      best = distance;
      nearest = candidate;
    }
  }
  return nearest.empty() ? "" : "did you mean " + quote(nearest) + "? ";
}

} // namespace nttc
