#include "compiler/ntt/Import.h"

#include "compiler/math/Modular.h"
#include "compiler/ntt/Passes.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace nttc::ntt {
namespace {

using Kind = Expression::Kind;

/// A modulus that leaves the word of every term as it is.
constexpr int64_t kAboveTerms = 65537;

/// Whether the expression multiplies coefficients by a factor from `maker`.
bool multipliesCoefficients(const Function &function, const Expression &node, StringRef maker) {
  auto isFactor = [&](const Expression &operand) {
    return operand.kind == Kind::Argument &&
           function.arguments[operand.parameter].storage.maker == maker;
  };
  if (node.kind == Kind::Mul && llvm::any_of(node.operands, isFactor) &&
      (node.domain == Domain::Coeff ||
       llvm::any_of(node.operands, [](const Expression &each) { return each.kind == Kind::Ntt; })))
    return true;
  return llvm::any_of(node.operands, [&](const Expression &operand) {
    return multipliesCoefficients(function, operand, maker);
  });
}

/// A prepared sparse argument can stay its terms if any product could use them. This is then its
/// maker as a copy, whose result is sparse too.
std::optional<Function> asCopyOfTerms(const Spec &spec, Function maker) {
  auto takesTerms = [&](const Function &taker) {
    return spec.offers(taker.name) && multipliesCoefficients(taker, taker.body, maker.name);
  };
  if (maker.result.maker.empty() || llvm::none_of(spec.functions, takesTerms))
    return std::nullopt;
  maker.result = {};
  for (Expression &factor : maker.resultLength() == 0 ? MutableArrayRef(maker.body)
                                                      : MutableArrayRef(maker.body.operands)) {
    if (factor.kind == Kind::Ntt)
      factor = Expression(factor.operands.front());
    const Storage storage =
        factor.kind == Kind::Argument ? maker.arguments[factor.parameter].storage : Storage();
    if (storage.kind != Storage::Kind::Sparse ||
        (maker.result.size != 0 && maker.result.size != storage.size))
      return std::nullopt;
    maker.result = storage;
  }
  return maker;
}

class Importer {
public:
  Importer(MLIRContext *context, const Spec &spec, const ImportOptions &options)
      : spec(spec), options(options), builder(context),
        module(ModuleOp::create(locate(spec.placeOf("q")))) {
    (*module)->setAttr(kPrefixAttr, builder.getStringAttr(spec.name));
    (*module)->setAttr(kTemporaryAttr, TypeAttr::get(bufferType({}, spec.n)));
    if (spec.lift)
      (*module)->setAttr(kLiftAttr, builder.getDenseI64ArrayAttr(*spec.lift));
    for (const Function &function : spec.functions)
      if (std::optional<Function> copy = asCopyOfTerms(spec, function);
          copy && !llvm::is_contained(options.denseMakers, function.name))
        copies.emplace(function.name, std::move(*copy));
  }

  void addStandardKernels() {
    Storage lazy{.lazy = spec.storesLazily()};
    Place place = spec.placeOf(spec.reduction == "auto" ? "q" : "reduction");
    auto apply = [&](Kind kind, Domain domain, std::vector<Expression> operands) {
      return Expression{kind, domain, 0, {}, std::move(operands), place};
    };
    auto argument = [&](int64_t number) { return Expression{.parameter = number, .place = place}; };
    auto inPlace = [&](StringRef name, StringRef text, Argument input, Expression body,
                       const Storage &result, unsigned count) {
      add({name.str(), {std::move(input)}, std::move(body), result, 0, text.str(), place}, count);
    };
    auto binary = [&](StringRef name, StringRef text, Kind kind) {
      Domain domain = isLifted() ? Domain::Coeff : Domain::Ntt;
      add({name.str(),
           {{"a", domain, lazy}, {"b", domain, lazy}},
           apply(kind, domain, {argument(0), argument(1)}),
           {},
           0,
           text.str(),
           place});
    };
    if (!isLifted()) {
      inPlace("ntt", "the forward transform, in place", {"a", Domain::Coeff, {}},
              apply(Kind::Ntt, Domain::Ntt, {argument(0)}), lazy, spec.n);
      inPlace("intt", "the inverse transform, in place", {"a", Domain::Ntt, lazy},
              apply(Kind::Intt, Domain::Coeff, {argument(0)}), {}, spec.n);
      binary("mul_ntt", "the product of two transforms", Kind::Mul);
    }
    binary("add", "a + b", Kind::Add);
    binary("sub", "a - b", Kind::Sub);
    if (spec.storesLazily())
      inPlace("reduce_coeff", "one value, to [0, q)",
              {"value", Domain::Ntt, {.kind = Storage::Kind::Words, .lazy = true}}, argument(0),
              {.kind = Storage::Kind::Words}, 1);
  }

  /// With `inPlaceCount`, the one argument has that many values and is also the result.
  void add(const Function &given, unsigned inPlaceCount = 0) {
    copiesTerms = copies.contains(given.result.maker);
    const Function &source = copiesTerms ? copies.at(given.name) : given;
    const unsigned n = source.degree != 0 ? source.degree : spec.n;
    enterRing(n);
    if (copiesTerms)
      ring = RingAttr::get(builder.getContext(), source.result.size, kAboveTerms, Wrap::Cyclic);
    unsigned results = source.body.kind == Kind::DecodePair ? n / 2 : n;
    auto typeOf = [&](const Storage &storage, unsigned count, unsigned length) {
      return bufferType(storage, storage.local && source.chunk != 0 ? source.chunk : count,
                        std::max(1U, length));
    };
    SmallVector<Type> types;
    if (inPlaceCount == 0)
      types.push_back(typeOf(source.result, results, source.resultLength()));
    unsigned firstArgument = types.size();
    for (const Argument &argument : source.arguments)
      types.push_back(
          typeOf(storageOf(argument), inPlaceCount != 0 ? inPlaceCount : n, argument.length));
    if (source.chunk != 0)
      types.push_back(builder.getIndexType());

    Location location = locate(source.place);
    builder.setInsertionPointToEnd(module->getBody());
    auto function = func::FuncOp::create(builder, location, spec.name + "_" + source.kernelName(),
                                         builder.getFunctionType(types, {}));
    function->setAttr(kDocAttr, builder.getStrArrayAttr({oneLine(source.text)}));
    if (source.chunk != 0)
      function.setArgAttr(types.size() - 1, zq::kCountAttr,
                          builder.getI64IntegerAttr(std::max(1U, results / source.chunk)));
    builder.setInsertionPointToEnd(function.addEntryBlock());
    arguments.clear();
    for (const Argument &argument : source.arguments) {
      BlockArgument buffer = function.getArgument(firstArgument + arguments.size());
      const Storage &storage = storageOf(argument);
      Interval range = contents(storage, cast<zq::BufferType>(buffer.getType()));
      function.setArgAttr(buffer.getArgNumber(), zq::kRangeAttr,
                          zq::RangeAttr::get(builder.getContext(), range));
      annotate(function, buffer.getArgNumber(), storage);
      if (copies.contains(argument.storage.maker))
        function.setArgAttr(buffer.getArgNumber(), kTermsOfAttr,
                            builder.getStringAttr(argument.storage.maker));
      const bool isTransform = argument.domain == Domain::Ntt ||
                               (storage.kind == Storage::Kind::Prepared && !isLifted());
      SmallVector<Value> &elements = arguments.emplace_back();
      while (elements.size() < std::max(1U, argument.length))
        elements.push_back(ReadOp::create(builder, location,
                                          polyType(isTransform ? Domain::Ntt : Domain::Coeff),
                                          buffer, elements.size()));
      if (copies.contains(argument.storage.maker) && !isLifted())
        for (Value &element : elements)
          element = ForwardOp::create(builder, location, polyType(Domain::Ntt), element);
    }
    annotate(function, 0, source.result);
    Int max = cast<zq::BufferType>(types[0]).capacity().hi;
    if (source.result.kind == Storage::Kind::Signed)
      max = source.result.size;
    else if (source.result.kind == Storage::Kind::Small)
      max = std::min<Int>(max, spec.q / 2);
    else if (!isLazy(source.result) && !source.returnsNumber() && !copiesTerms)
      max = std::min<Int>(max, spec.q - 1);
    write(source.resultLength() == 0 ? ArrayRef(source.body) : ArrayRef(source.body.operands),
          function.getArgument(0), static_cast<uint64_t>(max), location);
    func::ReturnOp::create(builder, location);
  }

  OwningOpRef<ModuleOp> take() { return std::move(module); }

private:
  static std::string oneLine(StringRef text) {
    SmallVector<StringRef> words;
    llvm::SplitString(text, words);
    return llvm::join(words, " ");
  }

  void write(ArrayRef<Expression> results, Value row, uint64_t max, Location location) {
    auto values = llvm::map_to_vector(results, [&](auto &result) { return build(result); });
    for (auto [number, value] : llvm::enumerate(values)) {
      Value buffer = row;
      if (values.size() > 1)
        buffer = zq::ElementOp::create(builder, location,
                                       cast<zq::BufferType>(row.getType()).single(), row, number);
      WriteOp::create(builder, location, value, buffer, max);
    }
  }

  /// The spec's ring, or a smaller one with its last layers.
  void enterRing(unsigned n) {
    ring = RingAttr::get(builder.getContext(), n, spec.q, spec.wrap);
    const int64_t root = n == spec.n ? spec.root : powMod(spec.root, spec.n / n, spec.q);
    const std::vector<unsigned> ways = ArrayRef(spec.ways).drop_front(std::countr_zero(spec.n / n));
    transform = transformOf(ring, {root, ways, spec.naturalOrder, spec.listedOrder});
  }

  [[nodiscard]] bool isLifted() const { return spec.scope().isLifted; }

  [[nodiscard]] const Storage &storageOf(const Argument &argument) const {
    const auto copy = copies.find(argument.storage.maker);
    return copy == copies.end() ? argument.storage : copy->second.result;
  }

  void annotate(func::FuncOp function, unsigned number, const Storage &storage) {
    if (storage.weight != 0)
      function.setArgAttr(number, kWeightAttr, builder.getI64IntegerAttr(storage.weight));
    if (!storage.maker.empty())
      function.setArgAttr(number, kPreparedAttr,
                          builder.getStringAttr(spec.name + "_" + storage.maker));
  }

  Location locate(const Place &place) {
    return FileLineColLoc::get(builder.getContext(), place.file, place.line, place.column);
  }

  PolyType polyType(Domain domain) {
    return builder.getType<PolyType>(domain == Domain::Ntt ? Attribute(transform) : ring);
  }

  zq::BufferType bufferType(const Storage &storage, unsigned count, unsigned times = 1) {
    auto make = [&](zq::Format format, unsigned size) {
      return builder.getType<zq::BufferType>(count, format, size, times);
    };
    if (storage.kind == Storage::Kind::Number)
      return builder.getType<zq::BufferType>(1, zq::Format::Words, 4);
    if (storage.kind == Storage::Kind::Small || storage.kind == Storage::Kind::Signed)
      return make(zq::Format::Signed, storage.signedBytes());
    if (storage.kind == Storage::Kind::Sparse)
      return builder.getType<zq::BufferType>(
          storage.size, copiesTerms ? zq::Format::Words : zq::Format::Terms, 2, times);
    if (storage.kind == Storage::Kind::Bits)
      return make(zq::Format::Bits, storage.size);
    if (storage.kind == Storage::Kind::Words)
      return make(zq::Format::Words, spec.coeffBytes());
    if (spec.layout == Layout::Packed)
      return make(zq::Format::Bits, spec.coeffBits());
    return make(spec.layout == Layout::Planar ? zq::Format::Planes : zq::Format::Words,
                spec.storedBits() / 8);
  }

  [[nodiscard]] bool isLazy(const Storage &storage) const {
    return storage.lazy && (storage.kind == Storage::Kind::Words ||
                            (storage.kind == Storage::Kind::Poly && spec.layout != Layout::Packed));
  }

  [[nodiscard]] Interval contents(const Storage &storage, zq::BufferType type) const {
    if (type.getFormat() == zq::Format::Signed)
      return type.capacity().meet({-static_cast<Int>(storage.size), storage.size});
    if (storage.kind == Storage::Kind::Bits || storage.kind == Storage::Kind::Sparse ||
        isLazy(storage))
      return type.capacity();
    return {0, spec.q - 1};
  }

  Value build(const Expression &node) {
    Location location = locate(node.place);
    auto in = llvm::map_to_vector(node.operands, [&](auto &operand) { return build(operand); });
    auto parameter = static_cast<uint64_t>(node.parameter);
    auto map = [&](MapKind kind) {
      return MapOp::create(builder, location, kind, in[0], parameter,
                           in.size() > 1 ? in[1] : Value(), node.least);
    };
    auto norm = [&](NormKind kind) {
      return NormOp::create(builder, location, in[0].getType(), kind, in);
    };
    switch (node.kind) {
    case Kind::Argument:
      return arguments[parameter][node.element];
    case Kind::Constant:
      return ConstantOp::create(builder, location, polyType(node.domain), ArrayRef(node.values));
    case Kind::Add:
      return AddOp::create(builder, location, in[0], in[1]);
    case Kind::Sub:
      return SubOp::create(builder, location, in[0], in[1]);
    case Kind::Mul:
      if (node.domain == Domain::Coeff)
        return ConvolveOp::create(builder, location, in[0], in[1]);
      return MulOp::create(builder, location, in[0], in[1]);
    case Kind::Scale:
      return ScaleOp::create(builder, location, in[0], parameter);
    case Kind::Ntt:
      return ForwardOp::create(builder, location, polyType(Domain::Ntt), in[0]);
    case Kind::Intt:
      return InverseOp::create(builder, location, polyType(Domain::Coeff), in[0]);
    case Kind::Invert:
      return InvertOp::create(builder, location, in[0]);
    case Kind::Substitute:
      return substitute(node, in[0], location);
    case Kind::Array:
      break;
    case Kind::Low:
      return map(MapKind::Low);
    case Kind::Mod:
      return map(MapKind::Mod);
    case Kind::Fit:
      return map(MapKind::Fit);
    case Kind::Compress:
      return map(MapKind::Compress);
    case Kind::Decompress:
      return map(MapKind::Decompress);
    case Kind::Truncate:
      return map(MapKind::Truncate);
    case Kind::Recentre:
      return map(MapKind::Recentre);
    case Kind::Exceeds:
      return map(MapKind::Exceeds);
    case Kind::DecodePair:
      return map(MapKind::DecodePair);
    case Kind::Nonzero:
      return map(MapKind::Nonzero);
    case Kind::Power2Round:
      return map(MapKind::Power2Round);
    case Kind::HighBits:
      return map(MapKind::HighBits);
    case Kind::UseHint:
      return map(MapKind::UseHint);
    case Kind::NormMax:
      return norm(NormKind::Max);
    case Kind::NormSum:
      return norm(NormKind::Sum);
    case Kind::NormSquared:
      return norm(NormKind::Squared);
    case Kind::Weight:
      return norm(NormKind::Weight);
    }
    llvm_unreachable("an array is only a whole body");
  }

  Value substitute(const Expression &node, Value operand, Location location) {
    const RingAttr ring = cast<PolyType>(operand.getType()).getRing();
    const bool reverses = node.parameter == rootOrderFor(ring.getWrap(), ring.getN()) - 1 &&
                          spec.scope().hasSmallerRings;
    const bool converts = options.keepsTransforms && node.domain == Domain::Ntt && !reverses;
    if (converts)
      operand = InverseOp::create(builder, location, polyType(Domain::Coeff), operand);
    Value moved = SubstituteOp::create(builder, location, operand,
                                       static_cast<unsigned>(node.parameter), node.shift);
    return converts ? ForwardOp::create(builder, location, polyType(Domain::Ntt), moved) : moved;
  }

  const Spec &spec;
  const ImportOptions &options;
  OpBuilder builder;
  RingAttr ring;
  TransformAttr transform;
  OwningOpRef<ModuleOp> module;
  /// The makers whose factors stay terms, by name.
  std::map<std::string, Function> copies;
  /// Whether the function at hand is one of them. To it, terms are mere words.
  bool copiesTerms = false;
  /// The elements of each argument.
  SmallVector<SmallVector<Value>> arguments;
};

} // namespace

OwningOpRef<ModuleOp> importSpec(MLIRContext *context, const Spec &spec,
                                 ArrayRef<Function> schemeFunctions, const ImportOptions &options) {
  Importer importer(context, spec, options);
  importer.addStandardKernels();
  for (ArrayRef<Function> functions : {ArrayRef(spec.functions), schemeFunctions})
    for (const Function &function : functions)
      importer.add(function);
  return importer.take();
}

} // namespace nttc::ntt
