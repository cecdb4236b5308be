"""The names that a library brings into a firmware, and what they could clash with."""

import re
from collections.abc import Iterator

from nttc import _compiler
from nttc.driver import modules
from nttc.driver.exports import Exports, stack_macro
from nttc.driver.runtime import RING_KERNELS, Runtime
from nttc.spec import Spec

# What NAME.h can never declare as a function.
_ALWAYS_TAKEN = (
    "(size|ptrdiff|wchar|max_align)_t|u?int(_least|_fast)?(8|16|32|64)_t|u?int(ptr|max|_farptr)_t|"
    "(U?INT(_LEAST|_FAST)?(8|16|32|64)|U?INT(PTR|MAX)|PTRDIFF|SIG_ATOMIC|WCHAR|WINT|SIZE)_MAX|"
    "(INT(_LEAST|_FAST)?(8|16|32|64)|INT(PTR|MAX)|PTRDIFF|SIG_ATOMIC|WCHAR|WINT)_MIN|"
    "U?INT(8|16|32|64|MAX)_C|_(Bool|Complex|Generic|Noreturn|Atomic|Pragma|Static_assert|"
    "Thread_local|Alignas|Alignof)|__(asm|attribute|inline|const|volatile|restrict|typeof|"
    "extension|signed|func|AVR|GNUC|FILE|LINE|STDC|DATE|TIME)__|__(cplusplus|flash|memx|u?int24)"
)

# Names with an underscore, as every symbol has, that a firmware may also bring in.
_FOREIGN_NAMES = {
    "C++": "(dynamic|static|const|reinterpret)_cast|(and|or|xor|not)_eq|static_assert|"
    "thread_local|(char8|char16|char32)_t|co_(await|yield|return)",
    "the C library's headers": "(div|ldiv|time|fpos)_t|jmp_buf|"
    "va_(list|start|arg|end|copy)|(mem|str|print|fprint|sprint|snprint|scan|sscan|put|fput)[a-z]*_PF?|"
    "(rand|random|strtok|gmtime|localtime|ctime|asctime|isotime)_r|fdev_(close|setup_stream|"
    "[gs]et_udata)|set_(zone|dst|position|system_time)|system_tick|RAND_MAX|EXIT_(SUCCESS|FAILURE)|"
    "(U?(CHAR|SHRT|INT|LONG|LLONG)|SCHAR)_(MIN|MAX)|CHAR_BIT|M_(E|PI|LN2|SQRT2)",
    "<avr/wdt.h>": "wdt_(reset|enable|disable)|WDTO_[0-9]+M?S",
    "<avr/sleep.h>": "sleep_(enable|disable|cpu|mode|bod_disable)|set_sleep_mode|SLEEP_MODE_.*",
    "<avr/power.h>": "power_[a-z0-9]+_(enable|disable)|clock_prescale_[gs]et|clock_div_([0-9]+|t)",
    "<avr/eeprom.h>": "eeprom_((read|write|update)_(byte|word|dword|float|block)|is_ready|"
    "busy_wait)",
    "<avr/pgmspace.h>": "pgm_(read_(byte|word|dword|float|ptr)(_near|_far)?|get_far_address)|PGM_P",
    "<avr/boot.h>": "boot_(page|spm|rww|lock|signature)_.*",
    "<avr/io.h>": "_BV|(loop_until_)?bit_is_(set|clear)|[A-Z0-9_]+_(vect|bm|bp|gm|gp|gc)|F_CPU|"
    "SPM_PAGESIZE|AES_(CTRL|STATUS|STATE|KEY|INTCTRL)",
    "<util/delay.h>": "_delay_(ms|us|loop_[12])",
    "<util/crc16.h>": "_crc(16|8_ccitt|_ccitt|_xmodem|_ibutton)_update",
    "<util/parity.h>": "parity_even_bit",
    "<util/atomic.h>": "(NON)?ATOMIC_(BLOCK|RESTORESTATE|FORCEON|FORCEOFF)",
    "<Arduino.h>": "LED_BUILTIN|INPUT_PULLUP|(HALF|TWO)_PI|DEG_TO_RAD|RAD_TO_DEG",
}
# Those that the runtime's own C includes, or that they include.
_INCLUDED = "the C library's headers", "<avr/pgmspace.h>", "<avr/io.h>"
# What else the runtime says that is the toolchain's or the firmware's.
_GIVEN_TO_THE_RUNTIME = "_.*|may_alias|always_inline|VALGRIND_.*|NTTC_(VALGRIND|OWN_HOOK)"

_OWN_HEADERS = "library/header.h.in", "library/kernels.h.in", "common/portable/wipe.h"

# Headers of Arduino's core and of the libraries that come with it.
_ARDUINO_HEADERS = (
    "binary|client|eeprom|hardwareserial|hardwareserial_private|hid|ipaddress|new|pins_arduino|"
    "pluggableusb|print|printable|server|softwareserial|spi|stream|string|uart|udp|usbapi|usbcore|"
    "usbdesc|wcharacter|wire|wiring_private|wstring"
)
# Those that the standard headers of a PC include.
_HOST_HEADERS = "endian|features|strings"
# Those of the toolchain that neither a library nor Arduino's core includes.
_OPTIONAL_HEADERS = "fcntl|iso646|locale|signal|stdalign|stdatomic|stdfix|stdnoreturn|unistd"

# The targets that CMake's generators define, and words that its commands read as keywords.
_TAKEN_BY_CMAKE = (
    "all|clean|default_target|depend|edit_cache|help|install|list_install_components|preinstall|"
    "rebuild_cache|cmake_check_build_system|cmake_force|ALL_BUILD|INSTALL|ZERO_CHECK|ALIAS|CACHE|"
    "PARENT_SCOPE"
)

# A parameter of such a name could be a macro, or the type of a later one.
_RISKY_PARAMETERS = (
    "[^a-z].*|.*_t|std(in|out|err)|errno|noreturn|co_(await|yield|return)|fract|accum|sat|"
    "[a-z0-9]{3,}f|(set|clock|sleep|power|eeprom|boot|pgm)_.*"
)


def check_symbols(exports: Exports) -> None:
    """Refuses a function of the spec whose symbol the library, C or <stdint.h> has."""
    spec = exports.runtime.spec
    if spec.target == "c" and re.fullmatch(_HOST_HEADERS, spec.name.lower()):
        raise spec.error("name", f"{spec.name}.h would hide a header of libc", "use another name")
    named = set(_owned_symbols(exports.runtime)) if spec.functions else set()
    owned = named | {stack_macro(spec, name) for name in exports.names}
    for function in spec.handle.functions:
        key, symbol = f"functions.{function.name}", f"{spec.name}_{function.name}"
        name = _compiler.quote(function.name)
        if symbol in owned:
            remedy = f"rename the function, as in {_compiler.quote(f'my_{function.name}')}"
            raise spec.error(key, f"the library has its own {name}", remedy)
        if re.fullmatch(_ALWAYS_TAKEN, symbol):
            cause = f"the function's name would be {_compiler.quote(symbol)}, which C reserves"
            raise spec.error(key, cause, "rename the function or the library")
        # A prepared factor brings a type, and a number a kernel.
        brought = f"{function.name}_prepared" if function.result.maker else function.symbol
        is_taken = brought in spec.functions or f"{spec.name}_{brought}" in owned
        if brought != function.name and is_taken:
            cause = f"{name} also defines {_compiler.quote(brought)}, and that name is taken"
            raise spec.error(key, cause, "rename one of the two functions")
        _check_stack_macro(exports.runtime, "function", function.name, named)


def check_samplers(runtime: Runtime) -> None:
    """Refuses a sampler whose symbol a function of the spec, the library, C or <stdint.h> has."""
    spec = runtime.spec
    owned = set(_owned_symbols(runtime)) if spec.samplers else set()
    reserved = {*RING_KERNELS, "get", "set", "poly", "coeff", "reduce_coeff", "self_test"}
    of_functions = {name for f in spec.handle.functions for name in (f.name, f.symbol)}
    of_functions |= {f"{f.name}_prepared" for f in spec.handle.functions if f.result.maker}
    for sampler in spec.samplers:
        key, symbol = f"samplers.{sampler}", f"{spec.name}_{sampler}"
        name = _compiler.quote(sampler)
        remedy = f"rename the sampler, as in {_compiler.quote(f'draw_{sampler}')}"
        if sampler in of_functions:
            raise spec.error(key, f"[functions] has the name {name} too", remedy)
        if sampler in reserved or symbol in owned:
            raise spec.error(key, f"the library has its own {name}", remedy)
        _check_stack_macro(runtime, "sampler", sampler, owned)
        if re.fullmatch(_ALWAYS_TAKEN, symbol):
            cause = f"the sampler's name would be {_compiler.quote(symbol)}, which C reserves"
            raise spec.error(key, cause, "rename the sampler or the library")
        for owner in (each for each in _INCLUDED if re.fullmatch(_FOREIGN_NAMES[each], symbol)):
            cause = f"the sampler's name would be {_compiler.quote(symbol)}, which is in {owner}"
            raise spec.error(key, cause, "rename the sampler or the library")


def _check_stack_macro(runtime: Runtime, kind: str, name: str, owned: set[str]) -> None:
    """Functions whose names differ only in case may share one. Other macros mean something else."""
    spec, macro = runtime.spec, stack_macro(runtime.spec, name)
    is_unused = name.lower() == "kernel" and not spec.scheme
    is_shared = name.lower() in runtime.functions and name.lower() not in spec.samplers
    if macro in owned and runtime.owners and not (is_unused or is_shared):
        cause = f"{_compiler.quote(name)} needs the macro {macro}, which the library uses"
        raise spec.error(f"{kind}s.{name}", cause, f"rename the {kind}")


def is_foreign(word: str) -> bool:
    """Whether a name in the runtime's files is not its own to change."""
    patterns = _ALWAYS_TAKEN, _GIVEN_TO_THE_RUNTIME, *(_FOREIGN_NAMES[each] for each in _INCLUDED)
    return any(re.fullmatch(pattern, word) for pattern in patterns)


def _owned_symbols(runtime: Runtime) -> Iterator[str]:
    """What the runtime's files name, its kernels, and the macros of NAME.h."""
    spec = runtime.spec
    used = modules.closure(runtime.owners)
    for path in *map(modules.find, _OWN_HEADERS), *(p for each in used for p in each.sources):
        text = path.read_text("utf-8")
        for prefix, name in re.findall(r"(nttc_name|NTTC_NAME)_(\w+)\b(?!\.h)", text):
            yield f"{spec.name.upper() if prefix.isupper() else spec.name}_{name}"
    # One that returns a number has a second name.
    yield from (
        f"{spec.name}_{name}{end}" for name in runtime.kernel_texts for end in ("", "_into")
    )
    yield from (f"{spec.name}_{name}_table" for each in used for name in each.table("tables"))
    yield from (f"{spec.name}_EXPORTS_{name}".upper() for name in runtime.functions)
    parts = "fill", "slots", "aliases"
    yield from (f"{spec.name}_{name}__{part}" for name in spec.samplers for part in parts)


def parameter_name(spec: Spec, name: str, taken: set[str]) -> str:
    """What a prototype calls an argument. It is added to `taken`."""
    # What begins with an underscore is the toolchain's, whatever is appended.
    name = f"arg{name}" if name.startswith("_") else name
    is_risky = re.fullmatch(_RISKY_PARAMETERS, name) or name.startswith(f"{spec.name}_")
    if is_risky or _compiler.is_keyword(name):
        name += "_"
    while name in taken:
        name += "_"
    taken.add(name)
    return name


def sketch_header(spec: Spec) -> str:
    """The header that an Arduino sketch includes: NAME.h, unless Arduino has one of that name."""
    return spec.name + ("_nttc.h" if re.fullmatch(_ARDUINO_HEADERS, spec.name.lower()) else ".h")


def cmake_target(spec: Spec) -> str:
    return spec.name + ("_nttc" if re.fullmatch(_TAKEN_BY_CMAKE, spec.name) else "")


def note_clashes(spec: Spec, functions: list[str]) -> Iterator[str]:
    """Names that build, but not together with some header or language."""
    header = f"{spec.name}.h"
    if sketch_header(spec) != header:
        yield (
            f"Arduino has a header named like {header}: in a sketch, include "
            f"<{sketch_header(spec)}>"
        )
    if re.fullmatch(_OPTIONAL_HEADERS, spec.name.lower()):
        yield (
            f"{header} hides the toolchain's header of that name; if the firmware needs that, "
            "rename the library"
        )
    for owner, pattern in _FOREIGN_NAMES.items():
        for name in "get", "set", "poly", "coeff", *functions:
            if re.fullmatch(pattern, symbol := f"{spec.name}_{name}"):
                yield (
                    f"{symbol} is also a name in {owner}: a source file cannot use both that and "
                    f"{header}, unless you rename the function or the library"
                )
