#include "compiler/Compile.h"
