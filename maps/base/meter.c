#include "maps/base/meter.h"

#include <string.h>

_Thread_local size_t yard_unchecked_ns;

bool yard_metered_fill(void *memory, int byte, size_t size, yard_stop stop)
{
    enum { CHUNK = 1 << 18 }; /* with its page faults, a byte takes up to a nanosecond */
    for (size_t done = 0; done < size; done += CHUNK) {
        size_t part = size - done < CHUNK ? size - done : CHUNK;
        memset((char *)memory + done, byte, part);
        if (!yard_meter(stop, part))
            return false;
    }
    return true;
}
