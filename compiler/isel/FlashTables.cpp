#include "compiler/isel/Memory.h"
#include "dialects/Attributes.h"

using namespace mlir;

namespace nttc::isel {

static std::vector<uint8_t> planeOf(ArrayRef<int64_t> values, unsigned byte) {
  std::vector<uint8_t> plane;
  for (int64_t value : values)
    plane.push_back(static_cast<uint8_t>(value >> (8 * byte)));
  return plane;
}

SmallVector<Byte, 4> FlashTables::column(zq::ColumnOp column, unsigned width) {
  auto known = llvm::find_if(tables, [&](const Table &table) {
    return table.block == column->getBlock() && llvm::equal(table.indices, column.getIndices());
  });
  Table *table = known != tables.end()
                     ? &*known
                     : &tables.emplace_back(column->getBlock(), column.getIndices());
  SmallVector<Byte, 4> bytes;
  for (unsigned index = 0; index < width; ++index) {
    std::vector<uint8_t> plane = planeOf(column.getValues(), index);
    if (llvm::all_equal(plane)) {
      bytes.push_back(Byte::constant(plane.front()));
      continue;
    }
    Byte &byte = bytes.emplace_back(Byte::of({}, *llvm::max_element(plane)));
    byte.deferred = std::make_shared<DeferredByte>([this, table, plane] {
      auto indices =
          llvm::map_to_vector(table->indices, [&](Value old) { return mapping.lookup(old); });
      auto read = emitter.create<avr::ReadFlashOp>("", indices,
                                                   ArrayRef(SmallVector<int64_t>(indices.size())),
                                                   static_cast<int64_t>(table->columns.size()));
      read->setDiscardableAttr(emitter.activityKey, emitter.builder.getStringAttr("twiddles"));
      table->columns.push_back(plane);
      table->reads.push_back(read);
      return Value(read);
    });
  }
  return bytes;
}

SmallVector<Byte, 4> FlashTables::lookup(zq::LookupOp lookup, const Number &index) {
  unsigned planes = rangeOfValues(lookup.getValues()).bytes();
  std::vector<uint8_t> contents;
  for (unsigned byte = 0; byte < planes; ++byte) {
    llvm::append_range(contents, planeOf(lookup.getValues(), byte));
    contents.resize(llvm::alignTo(contents.size(), 256));
  }
  auto prefix = function->getParentOp()->getAttrOfType<StringAttr>(kPrefixAttr);
  StringRef name =
      define((prefix ? prefix.getValue() : function.getName()) + "_table_" + lookup.getTable(),
             contents, true, "residues by index, one page-aligned plane for each byte");
  SmallVector<Byte, 4> at = emitter.bytesOf(index, 2);
  Value low = emitter.use(at[0]);
  Value high = at[1].isZero() ? Value() : emitter.use(at[1]);
  Operation *read = emitter.create<avr::LookupOp>(name, planes, low, high);
  return llvm::map_to_vector<4>(read->getResults(), [](Value byte) { return Byte::of(byte); });
}

StringRef FlashTables::define(const Twine &name, ArrayRef<uint8_t> bytes, bool pageAligned,
                              const Twine &doc) {
  auto module = function->getParentOfType<ModuleOp>();
  OpBuilder builder = OpBuilder::atBlockEnd(module.getBody());
  std::string unique = name.str();
  while (module.lookupSymbol(unique))
    unique += "_";
  auto made =
      avr::TableOp::create(builder, function.getLoc(), unique, bytes, pageAligned, doc.str());
  for (auto table : module.getOps<avr::TableOp>()) {
    if (table != made && table.getBytesAttr() == made.getBytesAttr() &&
        table.getPageAligned() == pageAligned) {
      made.erase();
      return table.getName();
    }
  }
  return made.getName();
}

void FlashTables::finish() {
  unsigned number = 0;
  for (Table &table : tables) {
    if (table.columns.empty())
      continue;
    size_t rows = table.columns.front().size();
    std::vector<uint8_t> bytes;
    for (size_t row = 0; row < rows; ++row)
      for (const std::vector<uint8_t> &column : table.columns)
        bytes.push_back(column[row]);
    SmallVector<int64_t> strides;
    auto stride = static_cast<int64_t>(bytes.size());
    for (Value index : table.indices)
      strides.push_back(stride /= zq::countOf(index));
    StringRef name = define(function.getName() + "_table" + Twine(++number), bytes, false,
                            Twine(rows) + " rows of " + Twine(table.columns.size()) +
                                " bytes, in the order that they are read");
    for (avr::ReadFlashOp read : table.reads) {
      read.setTable(name);
      read.setStrides(strides);
    }
  }
}

} // namespace nttc::isel
