// The turns of `zq.layers` and `avr.layers`: one for each butterfly of some layers of a transform.
#pragma once

#include <algorithm>
#include <cstdint>

namespace nttc {

/// The first layer cuts a buffer into `blocks` blocks, and pairs each of the `columns` elements in
/// a block's first half with one in its second. Each later layer halves the blocks, or with
/// `merges` joins them in twos.
struct LayerWalk {
  unsigned layers = 1;
  unsigned blocks = 1;
  unsigned columns = 1;
  bool merges = false;
  /// Each block has a row in the tables. With this, its row is its number in its layer. Without,
  /// the rows rise through all the layers, or fall if they merge, so both directions share tables.
  bool restarts = false;

  /// The arguments of the loop's body.
  enum Index : uint8_t { Low, High, Row, IndexCount };

  bool operator==(const LayerWalk &) const = default;

  [[nodiscard]] bool isValid() const {
    constexpr uint64_t kMostPairs = 1 << 14;
    const uint64_t pairs = uint64_t{blocks} * columns;
    return layers >= 1 && layers <= 15 && pairs >= 1 && pairs <= kMostPairs &&
           (merges ? blocks : columns) % (1U << (layers - 1)) == 0;
  }

  [[nodiscard]] unsigned elements() const { return 2 * blocks * columns; }
  [[nodiscard]] unsigned turns() const { return layers * blocks * columns; }
  [[nodiscard]] unsigned blocksIn(unsigned layer) const {
    return merges ? blocks >> layer : blocks << layer;
  }
  [[nodiscard]] unsigned columnsIn(unsigned layer) const {
    return merges ? columns << layer : columns >> layer;
  }
  [[nodiscard]] unsigned mostBlocks() const { return std::max(blocks, blocksIn(layers - 1)); }
  [[nodiscard]] unsigned mostColumns() const { return std::max(columns, columnsIn(layers - 1)); }
  [[nodiscard]] unsigned allBlocks() const {
    return 2 * mostBlocks() - std::min(blocks, blocksIn(layers - 1));
  }
  [[nodiscard]] unsigned rows() const { return restarts ? mostBlocks() : allBlocks(); }
  [[nodiscard]] bool rowsFall() const { return merges && !restarts; }

  /// Calls `turn(low, high, row)` for each butterfly in order, until it returns false.
  template <typename Turn>
  [[nodiscard]] bool all(const Turn &turn) const {
    for (unsigned layer = 0, passed = 0; layer < layers; ++layer) {
      const unsigned half = columnsIn(layer);
      for (unsigned block = 0; block < blocksIn(layer); ++block, ++passed) {
        const unsigned onward = merges ? rows() - 1 - passed : passed;
        for (unsigned low = 2 * block * half; low < (2 * block + 1) * half; ++low)
          if (!turn(low, low + half, restarts ? block : onward))
            return false;
      }
    }
    return true;
  }
};

} // namespace nttc
