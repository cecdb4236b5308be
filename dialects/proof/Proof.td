include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"

def Proof_Dialect : Dialect {
  let name = "proof";
  let cppNamespace = "::nttc::proof";
  let summary = "Hints on which bytes hold which number";
  let description = [{
    `zq-to-avr` puts these among its instructions, and `prove-selection` checks and removes them.
    None is trusted: a wrong or missing hint only fails the proof.
  }];
  let dependentDialects = ["::nttc::avr::AvrDialect"];
  let useDefaultTypePrinterParser = 1;
}

def Proof_Number : TypeDef<Proof_Dialect, "Number"> {
  let mnemonic = "number";
  let summary = "an integer whose bounds and low bytes are known";
}

def Proof_Byte : Type<CPred<"::llvm::isa<::nttc::avr::ByteType>($_self)">, "a byte",
                      "::nttc::avr::ByteType">,
                 BuildableType<"$_builder.getType<::nttc::avr::ByteType>()">;

class Proof_Op<string mnemonic, Type type = Proof_Number, list<Trait> traits = []>
    : Op<Proof_Dialect, mnemonic, traits> {
  let results = (outs type:$result);
}

def Proof_ByteOp : Proof_Op<"byte", Proof_Byte> {
  let summary = "A constant byte that only hints use: `%zero = proof.byte 0`";
  let arguments = (ins UI8Attr:$value);
  let assemblyFormat = "$value attr-dict";
}

def Proof_ConstantOp : Proof_Op<"constant"> {
  let summary = "`%q = proof.constant 7681`";
  let arguments = (ins SignlessIntegerAttrBase<I<128>, "128-bit integer">:$value);
  let assemblyFormat = "$value attr-dict";
}

def Proof_ProductOp : Proof_Op<"product"> {
  let summary = "The product of two bytes: `%p = proof.product %x, %y`";
  let arguments = (ins Proof_Byte:$lhs, Proof_Byte:$rhs);
  let assemblyFormat = "$lhs `,` $rhs attr-dict";
}

def Proof_SumOp : Proof_Op<"sum", Proof_Number, [AttrSizedOperandSegments]> {
  let summary = "The low bytes of a partial sum, whose bounds say where a carry chain may end";
  let description = [{
    The sum is `previous` plus or minus term i times 256^(position + i).

        %s = proof.sum(%low, %high) is %before minus [%p] at 1
  }];
  let arguments = (ins Variadic<Proof_Byte>:$digits, Proof_Number:$previous,
                       Variadic<Proof_Number>:$terms,
                       ConfinedAttr<I32Attr, [IntNonNegative, IntMaxValue<15>]>:$position,
                       UnitAttr:$negative);
  let assemblyFormat = [{
    `(` $digits `)` `is` $previous (`minus` $negative^):(`plus`)? ` ` `[` $terms `]` `at` $position
    attr-dict
  }];
}

def Proof_DigitsOp : Proof_Op<"digits"> {
  let summary = "The low bytes of a zq op's result, or the bytes that a store is about to write";
  let description = [{
    `source` counts the ops of the zq function, each after those that it holds.

        %x = proof.digits(%low, %high) of 17
  }];
  let arguments = (ins Variadic<Proof_Byte>:$digits, I32Attr:$source);
  let assemblyFormat = "`(` $digits `)` `of` $source attr-dict";
}
