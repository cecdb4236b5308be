// What the backend's passes write: pointer instructions, loops that carry values, and moves.
#ifndef NTTC_AVR_LOWERED_TD
#define NTTC_AVR_LOWERED_TD

include "dialects/avr/AvrBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/Interfaces/InferTypeOpInterface.td"

let cppNamespace = "::nttc::avr" in {
  def PointerAttr : I32EnumAttr<"Pointer", "a pointer, numbered as its low register", [
    I32EnumAttrCase<"X", 26>, I32EnumAttrCase<"Y", 28>, I32EnumAttrCase<"Z", 30>]>;
  def LoopTestAttr : I32EnumAttr<"LoopTest", "how a loop knows its last turn", [
    I32EnumAttrCase<"Counter", 0, "counter">,
    I32EnumAttrCase<"WideCounter", 1, "wide_counter">,
    I32EnumAttrCase<"TableEnd", 2, "table_end">]>;
  def ReachAttr : I32EnumAttr<"Reach", "the instruction that closes a loop", [
    I32EnumAttrCase<"Branch", 0, "brne">,
    I32EnumAttrCase<"RelativeJump", 1, "rjmp">,
    I32EnumAttrCase<"Jump", 2, "jmp">]>;
}

class Ranged<int low, int high> : ConfinedAttr<I32Attr, [IntMinValue<low>, IntMaxValue<high>]>;
defvar Register = Ranged<0, 31>;
defvar ComputedConstraints = "Constraints getConstraints();\n";
defvar ComputedCost = "Cost getCost();\n";

//===-- Pointers --------------------------------------------------------------------------------===

// An access through `low` and `high`. With a `step` of 1 (after) or -1 (before), the moved pointer's
// two bytes are its first results.
class Indirect<string name, string text> : Inst<name> {
  let summary = text;
  let constraints = ComputedConstraints;
  let cost = ComputedCost;
  let hasVerifier = 1;
}
defvar Mode = (ins PointerAttr:$pointer, DefaultValuedAttr<SI32Attr, "0">:$step,
                   DefaultValuedAttr<Ranged<0, 63>, "0">:$displacement);

def LdOp : Indirect<"ld", "Loads: `%v = avr.ld Y %low, %high {displacement = 3 : i32} : !avr.byte`"> {
  let arguments = !con((ins Byte:$low, Byte:$high), Mode);
  let results = (outs Variadic<Byte>:$bytes);
  let assemblyFormat = "$pointer operands attr-dict `:` type($bytes)";
}

def StOp : Indirect<"st", "Stores: `avr.st X %low, %high, %v`"> {
  let arguments = !con((ins Byte:$low, Byte:$high, Byte:$value), Mode);
  let results = (outs Variadic<Byte>:$bytes);
  let assemblyFormat = "$pointer operands attr-dict (`:` type($bytes)^)?";
}

def LpmOp : Indirect<"lpm", "Loads from flash through Z, and through RAMPZ if `extended`"> {
  let arguments = (ins Byte:$low, Byte:$high, UnitAttr:$increment, UnitAttr:$extended);
  let results = (outs Variadic<Byte>:$bytes);
  let assemblyFormat = "operands attr-dict `:` type($bytes)";
  let cost = "Cost getCost() { return {1, {3, 3, 3}}; }";
}

def AdvanceOp : Inst<"advance", [ClobbersCarry]> {
  let summary = "Adds a constant to a pointer, by `adiw`, `sbiw`, or `subi` and `sbci`";
  let description = "`%l, %h = avr.advance Y %low, %high by 128`";
  let arguments = (ins Byte:$low, Byte:$high, PointerAttr:$pointer, SI32Attr:$distance);
  let results = (outs Byte:$nextLow, Byte:$nextHigh);
  let assemblyFormat = "$pointer operands `by` $distance attr-dict";
  let constraints = ComputedConstraints;
  let cost = ComputedCost;
}

def ArgumentOp : Inst<"argument", [HasParent<"::mlir::func::FuncOp">]> {
  let summary = "What the caller left in a register: `%low = avr.argument 24`";
  let arguments = (ins Register:$reg);
  let results = (outs Byte:$result);
  let assemblyFormat = "$reg attr-dict";
  let resultClasses = ["only(getReg())"];
  let words = 0;
  let cycles = [0, 0, 0];
}

def TableByteOp : Inst<"table_byte"> {
  let summary = "Loads one byte of an address in a table: `%high = avr.table_byte 1 of @t + 12`";
  let arguments = (ins Ranged<0, 2>:$byte, FlatSymbolRefAttr:$table, SI32Attr:$offset);
  let results = (outs Byte:$result);
  let assemblyFormat = "$byte `of` $table `+` $offset attr-dict";
  let resultClasses = ["kUpper"];
}

def AddPageOp : Inst<"add_page"> {
  let summary = "Adds the page of an aligned table, by `subi`, or its 64 KB bank, by `sbci`";
  let description = "`%page, %borrow = avr.add_page @t, %index`";
  let arguments = (ins FlatSymbolRefAttr:$table, Byte:$input, Optional<Carry>:$carryIn);
  let results = (outs Byte:$result, Carry:$carryOut);
  let assemblyFormat = "$table `,` $input (`,` $carryIn^)? attr-dict";
  let operandClasses = ["kUpper"];
  let resultClasses = ["kUpper"];
  let tied = 1;
}

def FrameAddressOp : Inst<"frame_address", [ClobbersCarry]> {
  let summary = "An address in the frame, from the stack pointer";
  let description = [{
    The allocator sets `pushed` to the bytes that lie on top of the frame at this point.

    `%low, %high = avr.frame_address 512`
  }];
  let arguments = (ins SI32Attr:$offset, DefaultValuedAttr<I32Attr, "0">:$pushed);
  let results = (outs Byte:$low, Byte:$high);
  let assemblyFormat = "$offset attr-dict";
  let resultClasses = ["kUpper", "kUpper"];
  let words = 4;
  let cycles = [4, 4, 4];
}

def GetRampzOp : Inst<"get_rampz"> {
  let summary = "Reads the third byte of the flash pointer";
  let results = (outs Byte:$result);
  let assemblyFormat = "attr-dict";
  let resultClasses = ["kAny"];
}

def SetRampzOp : Inst<"set_rampz"> {
  let summary = "Writes the third byte of the flash pointer";
  let arguments = (ins Byte:$value);
  let assemblyFormat = "$value attr-dict";
  let operandClasses = ["kAny"];
}

//===-- Control ---------------------------------------------------------------------------------===

def InvokeOp : Inst<"invoke", [ClobbersCarry]> {
  let summary = "A call with the low and high byte of each argument. It needs zero in r1";
  let arguments = (ins FlatSymbolRefAttr:$callee, Variadic<Byte>:$bytes, UnitAttr:$relative);
  let assemblyFormat = "$callee `(` $bytes `)` attr-dict";
  let constraints = ComputedConstraints;
  let cost = ComputedCost;
}

def RepeatOp : AvrOp<"repeat", [SingleBlock, ClobbersCarry]> {
  let summary = "A counted loop that carries bytes from turn to turn";
  let description = [{
    Its `test` is on the first bytes that it carries: a counter of one or two bytes, which it
    decrements, or the low byte of a pointer that ends at `table` + `end`. `regs` holds the register
    of each carried byte. In a nest whose counts vary, each loop has the `total` of its turns in one
    call of the function, and `count` is their mean.

    ```
    %r = avr.repeat 64 counter(%sixty_four) {
    ^bb0(%left: !avr.byte):
      avr.again %left
    } : !avr.byte
    ```
  }];
  let arguments = (ins Variadic<Byte>:$inits, Ranged<1, 65535>:$count, LoopTestAttr:$test,
                       OptionalAttr<FlatSymbolRefAttr>:$table, OptionalAttr<SI32Attr>:$end,
                       OptionalAttr<ReachAttr>:$reach, OptionalAttr<I32Attr>:$total);
  let results = (outs Variadic<Byte>:$finals);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "$count $test `` `(` $inits `)` $region attr-dict `:` type($finals)";
  let extraClassDeclaration = [{
    /// The registers in which the test can take carried byte `index`.
    RegisterSet getCarriedClass(unsigned index);
  }];
  let hasRegionVerifier = 1;
}

def AgainOp : AvrOp<"again", [Terminator, HasParent<"RepeatOp">]> {
  let summary = "Ends a turn of `avr.repeat` with the bytes for the next";
  let arguments = (ins Variadic<Byte>:$values);
  let assemblyFormat = "$values attr-dict";
}

//===-- Moves, which name registers and leave the carry alone -----------------------------------===

class Move<string name, string text, dag inputs, string format> : Inst<name> {
  let summary = text;
  let arguments = inputs;
  let assemblyFormat = format # " attr-dict";
}

def MovOp : Move<"mov", "Copies a register", (ins Register:$to, Register:$from), "$to `,` $from">;
let hasVerifier = 1 in {
  def MovwOp : Move<"movw", "Copies a pair", (ins Register:$to, Register:$from), "$to `,` $from">;
  def LdiOp : Move<"ldi", "Loads a constant; below r16 only zero, by `clr`",
                   (ins Register:$to, UI8Attr:$value), "$to `,` $value">;
}
let cycles = [2, 1, 1] in
def PushOp : Move<"push", "Pushes a register", (ins Register:$from), "$from">;
let cycles = [2, 2, 2] in
def PopOp : Move<"pop", "Pops a register", (ins Register:$to), "$to">;

def MoveStackOp : Inst<"move_stack", [ClobbersCarry]> {
  let summary = "Adds to the stack pointer with interrupts held off, through X and r0";
  let arguments = (ins SI32Attr:$distance);
  let assemblyFormat = "$distance attr-dict";
  let constraints = "Constraints getConstraints() { return {.clobbers = only(0) | pairAt(26)}; }\n";
  let words = 9;
  let cycles = [9, 9, 9];
}

#endif
