// Instructions that compute. Those that write the carry are not `Pure`: merging or moving one
// would break a chain.
#ifndef NTTC_AVR_ARITHMETIC_TD
#define NTTC_AVR_ARITHMETIC_TD

include "dialects/avr/AvrBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def ConstOp : AvrOp<"const", [Pure]> {
  let summary = "A constant, which the allocator loads wherever it is missing";
  let description = "`%zero = avr.const 0`";
  let arguments = (ins UI8Attr:$value);
  let results = (outs Byte:$result);
  let assemblyFormat = "$value attr-dict";
}

// An instruction that overwrites its first operand.
class InPlace<string name, string text, dag inputs, list<string> classes, string format,
              bit writesCarry>
    : Inst<name, !if(writesCarry, []<Trait>, [Pure])> {
  let summary = text;
  let arguments = inputs;
  let results = !if(writesCarry, (outs Byte:$result, Carry:$carryOut), (outs Byte:$result));
  let assemblyFormat = format # " attr-dict";
  let operandClasses = classes;
  let resultClasses = [!head(classes)];
  let tied = 1;
}
class Binary<string name, string text, bit writesCarry = 1>
    : InPlace<name, text, (ins Byte:$lhs, Byte:$rhs), ["kAny", "kAny"], "operands", writesCarry>;
class BinaryWithCarry<string name, string text>
    : InPlace<name, text, (ins Byte:$lhs, Byte:$rhs, Carry:$carryIn), ["kAny", "kAny"],
              "operands", 1>;
class Immediate<string name, string text, bit writesCarry = 1>
    : InPlace<name, text, (ins Byte:$lhs, UI8Attr:$imm), ["kUpper"], "$lhs `,` $imm", writesCarry>;
class Unary<string name, string text, bit writesCarry = 1>
    : InPlace<name, text, (ins Byte:$input), ["kAny"], "operands", writesCarry>;
class Rotate<string name, string text>
    : InPlace<name, text, (ins Byte:$input, Carry:$carryIn), ["kAny"], "operands", 1>;

let commutes = 1 in {
  def AddOp : Binary<"add", "Adds: `%sum, %carry = avr.add %a, %b`">;
  def AdcOp : BinaryWithCarry<"adc", "Adds with the carry: `%sum, %out = avr.adc %a, %b, %in`">;
  def AndOp : Binary<"and", "Bitwise and: `%r = avr.and %a, %b`", 0>;
  def OrOp : Binary<"or", "Bitwise or: `%r = avr.or %a, %b`", 0>;
  def EorOp : Binary<"eor", "Exclusive or: `%r = avr.eor %a, %b`", 0>;
}
def SubOp : Binary<"sub", "Subtracts: `%r, %borrow = avr.sub %a, %b`">;
def SbcOp : BinaryWithCarry<"sbc", "Subtracts with the borrow: `%r, %out = avr.sbc %a, %b, %in`">;
def SubiOp : Immediate<"subi", "Subtracts a constant: `%r, %borrow = avr.subi %a, 1`">;
def SbciOp : InPlace<"sbci", "Subtracts a constant and the borrow: `%r, %out = avr.sbci %a, 30, %in`",
                     (ins Byte:$lhs, UI8Attr:$imm, Carry:$carryIn), ["kUpper"],
                     "$lhs `,` $imm `,` $carryIn", 1>;
def AndiOp : Immediate<"andi", "Bitwise and with a constant: `%r = avr.andi %a, 15`", 0>;
def OriOp : Immediate<"ori", "Bitwise or with a constant: `%r = avr.ori %a, 128`", 0>;
def LslOp : Unary<"lsl", "Shifts left: `%r, %bit = avr.lsl %a`">;
def LsrOp : Unary<"lsr", "Shifts right: `%r, %bit = avr.lsr %a`">;
def AsrOp : Unary<"asr", "Shifts right and keeps the sign: `%r, %bit = avr.asr %a`">;
def NegOp : Unary<"neg", "Negates: `%r, %nonzero = avr.neg %a`">;
def ComOp : Unary<"com", "Inverts each bit and sets the carry: `%r, %one = avr.com %a`">;
def SwapOp : Unary<"swap", "Exchanges the nibbles: `%r = avr.swap %a`", 0>;
def RolOp : Rotate<"rol", "Rotates left through the carry: `%r, %out = avr.rol %a, %in`">;
def RorOp : Rotate<"ror", "Rotates right through the carry: `%r, %out = avr.ror %a, %in`">;

// A subtraction that keeps only its borrow.
class Compare<string name, string text, dag inputs, list<string> classes, string format>
    : Inst<name> {
  let summary = text;
  let arguments = inputs;
  let results = (outs Carry:$carryOut);
  let assemblyFormat = format # " attr-dict";
  let operandClasses = classes;
}
def CpOp : Compare<"cp", "Compares: `%below = avr.cp %a, %b`", (ins Byte:$lhs, Byte:$rhs),
                   ["kAny", "kAny"], "operands">;
def CpcOp : Compare<"cpc", "Compares with the borrow: `%below = avr.cpc %a, %b, %in`",
                    (ins Byte:$lhs, Byte:$rhs, Carry:$carryIn), ["kAny", "kAny"], "operands">;
def CpiOp : Compare<"cpi", "Compares with a constant: `%below = avr.cpi %a, 30`",
                    (ins Byte:$lhs, UI8Attr:$imm), ["kUpper"], "$lhs `,` $imm">;

def BorrowMaskOp : Inst<"borrow_mask"> {
  let summary = "255 if the carry is set and otherwise 0, by `sbc r, r` on any register";
  let description = "`%mask, %same = avr.borrow_mask %borrow`";
  let arguments = (ins Carry:$carryIn);
  let results = (outs Byte:$result, Carry:$carryOut);
  let assemblyFormat = "operands attr-dict";
  let resultClasses = ["kAny"];
}

class Multiply<string name, string text, string registers> : Inst<name> {
  let summary = text;
  let description = "`%low, %high, %top_bit = avr." # name # " %a, %b`";
  let arguments = (ins Byte:$lhs, Byte:$rhs);
  let results = (outs Byte:$low, Byte:$high, Carry:$carryOut);
  let assemblyFormat = "operands attr-dict";
  let operandClasses = [registers, registers];
  let resultClasses = ["only(0)", "only(1)"];
  let cycles = [2, 2, 2];
}
def MulOp : Multiply<"mul", "Multiplies unsigned bytes", "kAny">;
def MulsOp : Multiply<"muls", "Multiplies signed bytes", "kUpper">;
def MulsuOp : Multiply<"mulsu", "Multiplies a signed byte by an unsigned one", "kMiddle">;

#endif
