#include "compiler/ntt/Homes.h"

using namespace mlir;

namespace nttc::ntt {

Homes::Homes(func::FuncOp function) {
  for (ReadOp read : function.getOps<ReadOp>())
    try_emplace(read, read.getBuffer(),
                argumentRange(function, cast<BlockArgument>(read.getBuffer()).getArgNumber()),
                read.getElement());
}

SetVector<Value> Homes::pendingFor(Value value, Value except) const {
  SetVector<Value> pending;
  pending.insert(value);
  for (size_t next = 0; next < pending.size(); ++next)
    if (pending[next] != except && !contains(pending[next]))
      pending.insert_range(pending[next].getDefiningOp()->getOperands());
  return pending;
}

SmallVector<Value> Homes::sources(Value value, Value except) const {
  return llvm::filter_to_vector(pendingFor(value, except),
                                [&](Value each) { return each != except && contains(each); });
}

bool Homes::canSee(EmbedOp embed) const {
  const Home home = lookup(embed.getValue());
  const Interval residues{0, ringOf(embed.getValue()).getQ() - 1};
  return home.buffer && (embed.keeps(home.range) || residues.contains(home.range));
}

Value Homes::stored(Value value) const {
  auto embed = value.getDefiningOp<EmbedOp>();
  return embed && !contains(value) && canSee(embed) ? embed.getValue() : value;
}

bool Homes::isAddressable(Value value) const {
  return contains(value) && ntt::isAddressable(at(value).type());
}

Value Homes::readAgain(OpOperand &use) {
  Operation *read = use.get().getDefiningOp();
  Value copy = OpBuilder(read).clone(*read)->getResult(0);
  try_emplace(copy, lookup(use.get()));
  use.set(copy);
  return copy;
}

} // namespace nttc::ntt
