/* Public structs grow at their ends, so a program passes each with its own release's size. */
#pragma once
#include <stdbool.h>
#include <string.h>

/* Copies what both releases have, and zeroes the rest. False if theirs sets a newer field. */
static inline bool yard_sized_read(void *ours, size_t our_size, const void *theirs,
                                   size_t their_size)
{
    memset(ours, 0, our_size);
    memcpy(ours, theirs, our_size < their_size ? our_size : their_size);
    for (size_t i = our_size; i < their_size; i++)
        if (((const char *)theirs)[i] != 0)
            return false;
    return true;
}
