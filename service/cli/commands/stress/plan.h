/* What a run of `stress` is to do, from its flags. */
#pragma once
#include "service/cli/command.h"

typedef enum {
    YARD_STRESS_PATH,
    YARD_STRESS_REACH,
    YARD_STRESS_FIELD,
    YARD_STRESS_EDIT,
    YARD_STRESS_KINDS,
} yard_stress_kind;

enum { YARD_STRESS_MAX_IN_FLIGHT = 1000 }; /* of all shards together */

extern const char *const yard_stress_kind_names[YARD_STRESS_KINDS];
extern const yard_option yard_stress_options[];

/* Its texts are argv's. */
typedef struct {
    const char *world; /* NULL for a simulated one */
    const char *profile;
    int32_t side; /* of a simulated world */
    size_t shards, instances, in_flight, batch;
    uint32_t weights[YARD_STRESS_KINDS], total_weight;
    double rate; /* requests a second, of all shards together; 0 for as fast as replies come */
    uint64_t duration_us, max_requests;
} yard_stress_plan;

/* False after complaining. */
bool yard_stress_plan_read(yard_stress_plan *plan, const yard_call *call);
