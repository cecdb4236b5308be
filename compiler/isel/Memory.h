// Loads and stores in each format, and the tables in flash.
#pragma once

#include "compiler/analysis/Proof.h"
#include "compiler/isel/Bytes.h"

#include "mlir/IR/IRMapping.h"

#include <deque>
#include <map>

namespace nttc::isel {

struct Address {
  mlir::Value base;
  llvm::SmallVector<mlir::Value> indices;
  llvm::SmallVector<int64_t> strides;
  int64_t offset = 0;
  /// From one byte of an element to the next.
  int64_t pitch = 1;
  /// The bit at which the element starts.
  unsigned phase = 0;
};

/// Selects the accesses of one block. `mapping` gives the new buffers and loop indices.
class RamAccess {
public:
  RamAccess(Emitter &emitter, const mlir::IRMapping &mapping)
      : emitter(emitter), mapping(mapping) {}

  /// `moved` gets the bits of a field in a string of bits.
  llvm::SmallVector<Byte, 4> load(zq::LoadOp load, unsigned width, MovedBits &moved);
  /// Of a word, only the low `width` bytes are written.
  void store(zq::StoreOp store, const Number &value, unsigned width);
  void copy(zq::CopyOp copy);
  void addBits(zq::AddBitsOp sum);
  /// The address of the first word.
  mlir::Value slice(zq::SliceOp slice);
  mlir::Value window(zq::WindowOp window, const Number &distance);
  /// After a loop or a call, which may have written the bytes that were read.
  void forgetReads() { lastRead.clear(); }
  /// Writes a byte that a string of bits has begun and not filled.
  void finish();

private:
  [[nodiscard]] Address locate(mlir::Value buffer, mlir::ValueRange indices,
                               llvm::ArrayRef<int64_t> strides, uint64_t element) const;
  llvm::SmallVector<Byte, 4> pack(const Number &value, unsigned phase, unsigned end);
  Byte read(const Address &address, unsigned byte);
  void write(const Byte &value, const Address &address, unsigned byte);

  Emitter &emitter;
  const mlir::IRMapping &mapping;
  /// The last byte that was read of a string of bits. The next value may start in it.
  struct LastRead {
    Address address;
    Byte byte;
    /// As it was shifted for the last value, if no value lies across two bytes.
    Byte shifted;
  };
  /// By the buffer, and the string's number in its row.
  llvm::DenseMap<std::pair<mlir::Value, uint64_t>, LastRead> lastRead;
  std::optional<std::pair<Address, Byte>> unfinished;
  /// The bits of that byte, as long as all were only moved.
  MovedBits unfinishedBits;
};

/// The columns of one loop body become one table, whose rows hold their bytes in the order of use.
class FlashTables {
public:
  FlashTables(Emitter &emitter, const mlir::IRMapping &mapping, mlir::func::FuncOp function)
      : emitter(emitter), mapping(mapping), function(function) {}

  llvm::SmallVector<Byte, 4> column(zq::ColumnOp column, unsigned width);
  llvm::SmallVector<Byte, 4> lookup(zq::LookupOp lookup, const Number &index);
  /// Defines the tables, now that their rows are known.
  void finish();

private:
  struct Table {
    mlir::Block *block;
    llvm::SmallVector<mlir::Value> indices;
    std::vector<std::vector<uint8_t>> columns;
    llvm::SmallVector<avr::ReadFlashOp> reads;
  };

  /// The name of a table with these bytes, which is made unless the module has one.
  llvm::StringRef define(const llvm::Twine &name, llvm::ArrayRef<uint8_t> bytes, bool pageAligned,
                         const llvm::Twine &doc);

  Emitter &emitter;
  const mlir::IRMapping &mapping;
  mlir::func::FuncOp function;
  std::deque<Table> tables;
};

} // namespace nttc::isel
