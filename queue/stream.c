#include "queue/stream.h"

const char *yard_stream_name(yard_stream stream)
{
    static const char *const names[] = {
        [YARD_STREAM_EDITS] = "edits", [YARD_STREAM_JOBS] = "jobs", [YARD_STREAM_BULK] = "bulk"};
    return names[stream];
}
