/* For the mirror's own two files. Each call needs its lock. */
#pragma once
#include "workers/runtime/mirror.h"

enum { YARD_SHORTEST_PAGE = 2 };

/* These log why, and return false. The first two halt the mirror. */
bool yard_mirror_stop(yard_mirror *mirror, const char *at, const char *why);
bool yard_mirror_stop_for_memory(yard_mirror *mirror, const char *at);
bool yard_mirror_end_generation(yard_mirror *mirror, const char *why);

/* Applies every edit that Redis has. */
bool yard_mirror_read_to_end(yard_mirror *mirror, yard_channel *channel);
