#include "compiler/avr/allocator/RegisterFile.h"

namespace nttc::avr {

void RegisterFile::restore(const Contents &earlier) {
  for (unsigned reg = 0; reg < kRegisterCount; ++reg)
    rename(reg, earlier.registers[reg]);
  now = earlier;
  moves.clear();
  stopFusing();
}

void RegisterFile::rename(unsigned reg, ByteId byte) {
  if (now.registers[reg] != kNoByte)
    places[now.registers[reg]] &= ~only(reg);
  now.registers[reg] = byte;
  empty = (empty & ~only(reg)) | (byte == kNoByte ? only(reg) : 0);
  constants = (constants & ~only(reg)) | (isConstant(byte) ? only(reg) : 0);
  if (byte != kNoByte)
    places[byte] |= only(reg);
}

void RegisterFile::write(unsigned reg, ByteId byte) {
  rename(reg, byte);
  touchedAt[reg] = writtenAt[reg] = ++clock;
  now.everWritten |= only(reg);
}

void RegisterFile::forget(ByteId byte) {
  forEachRegister(places[byte], [&](unsigned reg) { rename(reg, kNoByte); });
}

void RegisterFile::emit(Move::Kind kind, unsigned to, unsigned from) {
  moves.push_back({kind, static_cast<uint8_t>(to), static_cast<uint8_t>(from), position});
}

bool RegisterFile::canFuse(unsigned to, unsigned from) const {
  const Fusable &earlier = lastMoveInto[to ^ 1];
  return earlier.move >= 0 && to % 2 == from % 2 && moves[earlier.move].from == (from ^ 1) &&
         touchedAt[to] < earlier.time && writtenAt[from] < earlier.time;
}

void RegisterFile::copy(unsigned to, unsigned from) {
  if (!canFuse(to, from)) {
    emit(Move::Kind::Mov, to, from);
    write(to, (*this)[from]);
    touchedAt[from] = clock;
    lastMoveInto[to] = {static_cast<int>(moves.size()) - 1, clock};
    return;
  }
  const Fusable earlier = std::exchange(lastMoveInto[to ^ 1], {});
  Move &move = moves[earlier.move];
  move.kind = Move::Kind::Movw;
  move.to &= ~1U;
  move.from &= ~1U;
  write(to, (*this)[from]);
  touchedAt[to] = writtenAt[to] = earlier.time;
  touchedAt[from] = std::max(touchedAt[from], earlier.time);
}

void RegisterFile::loadConstant(unsigned to, ByteId constant, RegisterSet scratch) {
  const auto load = [&](unsigned reg) {
    emit(Move::Kind::Ldi, reg, constant);
    write(reg, constant);
  };
  if (constant == 0 || contains(kUpper, to))
    return load(to);
  if (places[constant] == 0 && (scratch & kUpper) != 0)
    load(std::countr_zero(scratch & kUpper));
  if (places[constant] != 0)
    return copy(to, std::countr_zero(places[constant]));

  const unsigned borrowed = std::countr_zero(kUpper);
  const ByteId owner = (*this)[borrowed];
  emit(Move::Kind::Push, 0, borrowed);
  load(borrowed);
  copy(to, borrowed);
  emit(Move::Kind::Pop, borrowed, 0);
  write(borrowed, owner);
}

void RegisterFile::push(ByteId byte) {
  const unsigned from = std::countr_zero(places[byte]);
  emit(Move::Kind::Push, 0, from);
  noteRead(from);
  forget(byte);
  now.stack.push_back(byte);
}

void RegisterFile::pop(unsigned to) {
  emit(Move::Kind::Pop, to, 0);
  write(to, now.stack.pop_back_val());
}

} // namespace nttc::avr
