#include "queue/token.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

yard_token yard_token_create(const char *label)
{
    uint64_t random;
    if (getrandom(&random, sizeof random, 0) != sizeof random) {
        struct timespec now;
        clock_gettime(CLOCK_REALTIME, &now);
        random = (uint64_t)now.tv_sec << 30 | (uint64_t)now.tv_nsec;
    }
    yard_token token;
    snprintf(token.text, sizeof token.text, "%.64s-%d-%016" PRIx64, label, getpid(), random);
    return token;
}
