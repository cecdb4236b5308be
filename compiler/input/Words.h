// Names and numbers as people write them.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>

namespace nttc {

constexpr size_t kLongestName = 64;

bool isIdentifierCharacter(char character);
bool isIdentifier(llvm::StringRef text);
/// Whether C or C++ reserves the word.
bool isKeyword(llvm::StringRef word);

/// Reads decimal, 0x, 0o and 0b, with a sign and with `_` between digits.
std::optional<int64_t> parseInteger(llvm::StringRef text);

/// `text` in quotes, cut short and without control characters, for a message.
std::string quote(llvm::StringRef text);

/// "a, b or c".
std::string listChoices(llvm::ArrayRef<llvm::StringRef> choices);

/// "did you mean 'x'? " for the candidate that is nearest to `word`, or nothing if none is near.
std::string didYouMean(llvm::StringRef word, llvm::ArrayRef<llvm::StringRef> candidates);

} // namespace nttc
