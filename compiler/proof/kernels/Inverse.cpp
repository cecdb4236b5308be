#include "compiler/proof/kernels/Inverse.h"

namespace nttc::proof {
namespace {

using Block = std::vector<Residue>;

/// One coefficient of a b modulo x^size - constant.
Residue productAt(const Block &a, const Block &b, uint32_t constant, size_t degree,
                  Residues &residues) {
  Residue sum;
  for (size_t left = 0; left < a.size(); ++left) {
    Residue term = residues.multiply(a[left], b[(degree + b.size() - left) % b.size()]);
    sum = residues.add(sum, residues.scale(term, left > degree ? constant : 1));
  }
  return sum;
}

/// Fermat's little theorem.
Residue invertNumber(const Residue &number, Residues &residues) {
  Residue inverse = residues.flag(number);
  Residue power = residues.unit(number);
  for (uint32_t left = residues.q - 2; left != 0; left /= 2) {
    if (left % 2 != 0)
      inverse = residues.multiply(inverse, power);
    power = residues.multiply(power, power);
  }
  return inverse;
}

/// 1 / a(x) = a(-x) / (a(x) a(-x)), and that product is a polynomial in x^2.
Block invertEven(const Block &block, uint32_t constant, Residues &residues) {
  Block mirrored = block;
  for (size_t degree = 1; degree < block.size(); degree += 2)
    mirrored[degree] = residues.subtract({}, block[degree]);
  Block halved;
  for (size_t degree = 0; degree < block.size(); degree += 2)
    halved.push_back(productAt(mirrored, block, constant, degree, residues));
  Block spread;
  for (const Residue &coefficient : invertBlock(halved, constant, residues))
    spread.insert(spread.end(), {coefficient, {}});
  Block inverse;
  while (inverse.size() < block.size())
    inverse.push_back(productAt(spread, mirrored, constant, inverse.size(), residues));
  return inverse;
}

/// Faddeev and LeVerrier's recurrence, for the matrix that multiplies by the block. Its trace is
/// the constant term times the size, and the last product is the determinant, but for its sign.
Block invertOdd(const Block &block, uint32_t constant, Residues &residues) {
  auto size = static_cast<int64_t>(block.size());
  Block adjugate{{1}};
  Block product = block;
  for (int64_t step = 1; step < size; ++step) {
    adjugate = product;
    Integer share = Integer(step - size) * *inverseModulo(step, residues.q);
    adjugate[0] = residues.scale(adjugate[0], residues.constant(share).constant);
    for (int64_t degree = 0; degree < size; ++degree)
      product[degree] = productAt(adjugate, block, constant, degree, residues);
  }
  Residue factor = invertNumber(product[0], residues);
  for (Residue &coefficient : adjugate)
    coefficient = residues.multiply(factor, coefficient);
  return adjugate;
}

} // namespace

Block invertBlock(const Block &block, uint32_t constant, Residues &residues) {
  return (block.size() % 2 == 0 ? invertEven : invertOdd)(block, constant, residues);
}

} // namespace nttc::proof
