#include "workers/jobs/warm.h"

#include <stdio.h>

typedef struct {
    uint32_t depth, variant;
} warm_request;

static const yard_option_row rows[] = {
    {"depth", YARD_OPTION_INTEGER, YARD_MEMBER(warm_request, depth), .max = YARD_NAV_DEPTHS - 1},
    {"variant", YARD_OPTION_INTEGER, YARD_MEMBER(warm_request, variant),
     .max = YARD_NAV_VARIANTS - 1},
};

static void begin(yard_job *job)
{
    const warm_request *asked = job->request;
    job->spec.depth = asked->depth;
    job->spec.variant = asked->variant;
}

const yard_op yard_op_warm = {
    .options = {"warm", "Builds a world's structures.", sizeof(warm_request), YARD_ROWS(rows),
                .base = &yard_world_job},
    .begin = begin,
};

yard_bytes yard_warm_body(const yard_nav_use *use, char body[YARD_WARM_BODY_SIZE])
{
    snprintf(body, YARD_WARM_BODY_SIZE,
             "{\"op\":\"warm\",\"world\":\"%s\",\"profile\":\"%s\",\"depth\":%u,\"variant\":%u}",
             use->world.text, use->profile.text, use->depth, use->variant);
    return yard_bytes_of(body);
}
