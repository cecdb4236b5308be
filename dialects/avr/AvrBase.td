// The avr dialect, its types, and the classes that describe an instruction.
#ifndef NTTC_AVR_BASE_TD
#define NTTC_AVR_BASE_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"

def AvrDialect : Dialect {
  let name = "avr";
  let cppNamespace = "::nttc::avr";
  let summary = "AVR instructions on single bytes";
  let description = [{
    Every value is one byte. A register pair is a constraint on two operands, and the carry flag is
    a value, of which only the latest may be used.

    The ops stay in SSA form to the end. Allocation gives each instruction a `regs` attribute (the
    registers of its byte operands, then of its byte results) and puts moves between them, so a
    checker can compare what each register holds with what the instruction means to read.
  }];
  let useDefaultTypePrinterParser = 1;
}

class AvrType<string name, string keyword, string text> : TypeDef<AvrDialect, name> {
  let mnemonic = keyword;
  let summary = text;
}
def Byte : AvrType<"Byte", "byte", "a byte">;
def Carry : AvrType<"Carry", "carry", "the carry flag">;
def Address : AvrType<"Address", "address", "a buffer in RAM">;

def InstructionInterface : OpInterface<"Instruction"> {
  let cppNamespace = "::nttc::avr";
  let description = "An op that the processor executes.";
  let methods = [
    InterfaceMethod<"The registers that it accepts.", "::nttc::avr::Constraints", "getConstraints">,
    InterfaceMethod<"Its size and cycles.", "::nttc::avr::Cost", "getCost">,
  ];
  let verify = [{ return ::nttc::avr::verifyInstruction($_op); }];
}

def AccessInterface : OpInterface<"Access"> {
  let cppNamespace = "::nttc::avr";
  let description = "An op that addresses the byte at `sum(index * stride) + offset`.";
  let methods = [
    InterfaceMethod<"", "::mlir::OperandRange", "getIndices">,
    InterfaceMethod<"", "::llvm::ArrayRef<int64_t>", "getStrides">,
    InterfaceMethod<"", "int64_t", "getOffset">,
  ];
  let verify = [{ return ::nttc::avr::verifyAccess($_op); }];
}

// On an op that may change the carry without yielding it.
def ClobbersCarry : NativeOpTrait<"ClobbersCarry"> { let cppNamespace = "::nttc::avr"; }

class AvrOp<string name, list<Trait> traits = []> : Op<AvrDialect, name, traits>;

// `operandClasses` and `resultClasses` name the registers of each byte; see Machine.h.
class Inst<string name, list<Trait> traits = []>
    : AvrOp<name, !listconcat([InstructionInterface], traits)> {
  list<string> operandClasses = [];
  list<string> resultClasses = [];
  // The first result overwrites the first operand.
  bit tied = 0;
  bit commutes = 0;
  int words = 1;
  // On AVRe, AVRxm and AVRxt.
  list<int> cycles = [1, 1, 1];

  // Either may be replaced by a declaration, where it depends on the op's attributes.
  code constraints = "Constraints getConstraints() { return {.operands = {"
      # !interleave(operandClasses, ", ") # "}, .results = {" # !interleave(resultClasses, ", ")
      # "}, .ties = " # !if(tied, "1", "0") # ", .commutes = " # !if(commutes, "true", "false")
      # "}; }\n";
  code cost = "Cost getCost() { return {" # words # ", {" # !interleave(cycles, ", ") # "}}; }\n";
  let extraClassDeclaration = constraints # cost;
}

#endif
