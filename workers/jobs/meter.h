/* Stop checks for ops that write long lists. */
#pragma once
#include "maps/base/meter.h"
#include "workers/jobs/op.h"

/* Charges for writing some numbers. False, after failing the job, if it should stop. */
static inline bool yard_job_meter_numbers(yard_job *job, size_t count)
{
    enum { NUMBER_NS = 40 };
    return yard_meter(job->spec.stop, count * NUMBER_NS) || yard_job_check(job, YARD_STOPPED);
}
