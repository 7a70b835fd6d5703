/* The three Redis streams of a partition. */
#pragma once
#include "maps/base/entry.h"

typedef enum { YARD_STREAM_EDITS, YARD_STREAM_JOBS, YARD_STREAM_BULK } yard_stream;

/* "edits", "jobs" or "bulk". */
const char *yard_stream_name(yard_stream stream);
