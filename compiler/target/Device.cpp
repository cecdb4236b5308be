#include "compiler/target/Device.h"
