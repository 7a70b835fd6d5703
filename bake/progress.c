#include "bake/progress.h"

#include <stdbool.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static double due; /* in seconds; 0 before the first call */
static bool has_line;

void yard_progress(const char *stage, double done)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    double now = (double)time.tv_sec + (double)time.tv_nsec / 1e9;
    if (due == 0)
        due = now + 0.5;
    if (now < due)
        return;
    has_line = isatty(STDERR_FILENO);
    fprintf(stderr, has_line ? "\rbaking: %s, %.0f%%\033[K" : "baking: %s, %.0f%%\n", stage,
            100 * done);
    due = now + (has_line ? 0.1 : 2);
}

void yard_progress_end(void)
{
    if (has_line)
        fputs("\r\033[K", stderr);
    has_line = false;
}
