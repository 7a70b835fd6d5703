/* The op `formation`: what it shares with the typed C call. */
#pragma once
#include "maps/crowd/formation/formation.h"
#include "workers/jobs/op.h"

/* The struct of its table. */
typedef struct {
    yard_formation_request asked;
    bool has_to;
    const char *area_name;
    yard_formation formation; /* once the job is open; the owner clears it */
} yard_formation_job;

extern const yard_option_table yard_unit_table;
