#include "compiler/proof/image/Decoder.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

namespace nttc::proof::image {
namespace {

/// In `bits`, d is the first register and r the second. D and R are the same from r16 up, p and q
/// count pairs, and w counts pairs from r24. k is a constant, and j one with a sign.
struct Encoding {
  llvm::StringLiteral mnemonic;
  llvm::StringLiteral bits;
  Opcode opcode;
  unsigned pointer = 0;
  int step = 0;
};

constexpr unsigned kX = 26;
constexpr unsigned kY = 28;
constexpr unsigned kZ = 30;

constexpr Encoding kEncodings[] = {
    {"movw", "0000 0001 pppp qqqq", Opcode::Movw},
    {"muls", "0000 0010 DDDD RRRR", Opcode::Muls},
    {"mulsu", "0000 0011 0DDD 0RRR", Opcode::Mulsu},
    {"cpc", "0000 01rd dddd rrrr", Opcode::Cpc},
    {"sbc", "0000 10rd dddd rrrr", Opcode::Sbc},
    {"add", "0000 11rd dddd rrrr", Opcode::Add},
    {"cp", "0001 01rd dddd rrrr", Opcode::Cp},
    {"sub", "0001 10rd dddd rrrr", Opcode::Sub},
    {"adc", "0001 11rd dddd rrrr", Opcode::Adc},
    {"and", "0010 00rd dddd rrrr", Opcode::And},
    {"eor", "0010 01rd dddd rrrr", Opcode::Eor},
    {"or", "0010 10rd dddd rrrr", Opcode::Or},
    {"mov", "0010 11rd dddd rrrr", Opcode::Mov},
    {"cpi", "0011 kkkk DDDD kkkk", Opcode::Cp},
    {"sbci", "0100 kkkk DDDD kkkk", Opcode::Sbc},
    {"subi", "0101 kkkk DDDD kkkk", Opcode::Sub},
    {"ori", "0110 kkkk DDDD kkkk", Opcode::Or},
    {"andi", "0111 kkkk DDDD kkkk", Opcode::And},
    {"ldd", "10k0 kk0d dddd 0kkk", Opcode::Load, kZ},
    {"ldd", "10k0 kk0d dddd 1kkk", Opcode::Load, kY},
    {"std", "10k0 kk1d dddd 0kkk", Opcode::Store, kZ},
    {"std", "10k0 kk1d dddd 1kkk", Opcode::Store, kY},
    {"ld", "1001 000d dddd 0001", Opcode::Load, kZ, 1},
    {"ld", "1001 000d dddd 0010", Opcode::Load, kZ, -1},
    {"lpm", "1001 000d dddd 0100", Opcode::Lpm, kZ},
    {"lpm", "1001 000d dddd 0101", Opcode::Lpm, kZ, 1},
    {"elpm", "1001 000d dddd 0110", Opcode::Elpm, kZ},
    {"elpm", "1001 000d dddd 0111", Opcode::Elpm, kZ, 1},
    {"ld", "1001 000d dddd 1001", Opcode::Load, kY, 1},
    {"ld", "1001 000d dddd 1010", Opcode::Load, kY, -1},
    {"ld", "1001 000d dddd 1100", Opcode::Load, kX},
    {"ld", "1001 000d dddd 1101", Opcode::Load, kX, 1},
    {"ld", "1001 000d dddd 1110", Opcode::Load, kX, -1},
    {"pop", "1001 000d dddd 1111", Opcode::Pop},
    {"st", "1001 001d dddd 0001", Opcode::Store, kZ, 1},
    {"st", "1001 001d dddd 0010", Opcode::Store, kZ, -1},
    {"st", "1001 001d dddd 1001", Opcode::Store, kY, 1},
    {"st", "1001 001d dddd 1010", Opcode::Store, kY, -1},
    {"st", "1001 001d dddd 1100", Opcode::Store, kX},
    {"st", "1001 001d dddd 1101", Opcode::Store, kX, 1},
    {"st", "1001 001d dddd 1110", Opcode::Store, kX, -1},
    {"push", "1001 001d dddd 1111", Opcode::Push},
    {"com", "1001 010d dddd 0000", Opcode::Com},
    {"neg", "1001 010d dddd 0001", Opcode::Neg},
    {"swap", "1001 010d dddd 0010", Opcode::Swap},
    {"inc", "1001 010d dddd 0011", Opcode::Inc},
    {"asr", "1001 010d dddd 0101", Opcode::Asr},
    {"lsr", "1001 010d dddd 0110", Opcode::Lsr},
    {"ror", "1001 010d dddd 0111", Opcode::Ror},
    {"dec", "1001 010d dddd 1010", Opcode::Dec},
    {"jmp", "1001 010k kkkk 110k", Opcode::Jmp},
    {"call", "1001 010k kkkk 111k", Opcode::Call},
    {"cli", "1001 0100 1111 1000", Opcode::Cli},
    {"ret", "1001 0101 0000 1000", Opcode::Ret},
    {"adiw", "1001 0110 kkww kkkk", Opcode::Adiw},
    {"sbiw", "1001 0111 kkww kkkk", Opcode::Sbiw},
    {"mul", "1001 11rd dddd rrrr", Opcode::Mul},
    {"in", "1011 0kkd dddd kkkk", Opcode::In},
    {"out", "1011 1kkd dddd kkkk", Opcode::Out},
    {"rjmp", "1100 jjjj jjjj jjjj", Opcode::Rjmp},
    {"rcall", "1101 jjjj jjjj jjjj", Opcode::Rcall},
    {"ldi", "1110 kkkk DDDD kkkk", Opcode::Mov},
    {"branch", "1111 00jj jjjj jrrr", Opcode::BranchIfSet},
    {"branch", "1111 01jj jjjj jrrr", Opcode::BranchIfClear},
};

/// The bits of `word` that stand under `letter`, side by side.
std::optional<unsigned> field(llvm::StringRef bits, char letter, uint16_t word) {
  std::optional<unsigned> value;
  unsigned position = 16;
  for (const char mark : bits) {
    position -= mark == ' ' ? 0 : 1;
    if (mark == letter)
      value = (value.value_or(0) << 1) | ((word >> position) & 1);
  }
  return value;
}

bool matches(llvm::StringRef bits, uint16_t word) {
  return field(bits, '0', word).value_or(0) == 0 && field(bits, '1', ~word).value_or(0) == 0;
}

Instruction unpack(const Encoding &encoding, uint16_t word) {
  const auto read = [&](char letter) { return field(encoding.bits, letter, word); };
  Instruction instruction{.opcode = encoding.opcode,
                          .mnemonic = encoding.mnemonic,
                          .first = read('d').value_or(0),
                          .second = read('r'),
                          .constant = static_cast<int>(read('k').value_or(0)),
                          .pointer = encoding.pointer,
                          .step = encoding.step};
  if (auto upper = read('D'))
    instruction.first = 16 + *upper;
  if (auto upper = read('R'))
    instruction.second = 16 + *upper;
  if (auto pair = read('p'))
    instruction.first = 2 * *pair;
  if (auto pair = read('q'))
    instruction.second = 2 * *pair;
  if (auto pair = read('w'))
    instruction.first = 24 + (2 * *pair);
  if (auto distance = read('j'))
    instruction.constant = llvm::SignExtend32(*distance, encoding.bits.count('j'));
  return instruction;
}

std::optional<uint16_t> wordAt(const Image &image, uint32_t address) {
  const std::optional<uint8_t> low = image.byteAt(address);
  const std::optional<uint8_t> high = image.byteAt(address + 1);
  if (!low || !high || address % 2 != 0)
    return std::nullopt;
  return *low | (*high << 8);
}

} // namespace

std::optional<Instruction> decode(const Image &image, uint32_t address) {
  const std::optional<uint16_t> word = wordAt(image, address);
  if (!word)
    return std::nullopt;
  const Encoding *encoding =
      llvm::find_if(kEncodings, [&](const Encoding &known) { return matches(known.bits, *word); });
  if (encoding == std::end(kEncodings))
    return std::nullopt;
  Instruction instruction = unpack(*encoding, *word);
  if (instruction.opcode == Opcode::Jmp || instruction.opcode == Opcode::Call) {
    const std::optional<uint16_t> rest = wordAt(image, address + 2);
    if (!rest || !image.part.hasLongCalls)
      return std::nullopt;
    instruction.constant = (instruction.constant << 16) | *rest;
    instruction.bytes = 4;
  }
  // The manual leaves the result undefined where a pointer that moves is also the data.
  const bool undefined = instruction.step != 0 && instruction.first / 2 == instruction.pointer / 2;
  if (undefined || (instruction.opcode == Opcode::Elpm && !image.part.hasElpm))
    return std::nullopt;
  return instruction;
}

} // namespace nttc::proof::image
