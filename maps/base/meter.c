#include "maps/base/meter.h"

_Thread_local size_t yard_unchecked_ns;
