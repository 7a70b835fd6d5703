#include "workers/runtime/dispatch/policy/shedding.h"

enum {
    OVERLOAD_US = 2000000, /* after the last job that was lost to waiting */
    FRESH_PARTS = 8,       /* a job is fresh for the first of this many parts of its time */
    PEAK_MEMORY = 64,      /* jobs over which a peak fades, roughly */
    ITEM_MEMORY = 4,
    MARGIN_US = 2000,
};

static void note_loss(yard_shedder *shedder, yard_timed_job job, uint64_t now_us)
{
    shedder->overloaded_until_us = now_us + OVERLOAD_US;
    shedder->allowed_us = job.allowed_us;
}

uint64_t yard_shedder_judge(yard_shedder *shedder, yard_timed_job job, bool is_saturated,
                            uint64_t now_us)
{
    if (!is_saturated || job.allowed_us == 0)
        return 0;
    uint64_t left_us = job.age_us < job.allowed_us ? job.allowed_us - job.age_us : 0;
    if (left_us > 0 && !yard_shedder_is_overloaded(shedder, now_us))
        return 0;
    uint64_t needed_us = shedder->peak_elapsed_us * 3 / 2 + MARGIN_US;
    if (job.age_us > job.allowed_us / FRESH_PARTS && needed_us > left_us) {
        note_loss(shedder, job, now_us);
        return needed_us;
    }
    /* This prolongs no overload, and it fades, so that a wrong estimate gets corrected. */
    float *item_us = &shedder->item_us[job.kind];
    needed_us = (uint64_t)(*item_us * (float)job.items) / job.cpus;
    if (needed_us <= left_us)
        return 0;
    *item_us -= *item_us / PEAK_MEMORY;
    return needed_us;
}

static void follow_peak(uint64_t *peak, uint64_t value)
{
    *peak -= *peak / PEAK_MEMORY;
    if (value > *peak)
        *peak = value;
}

void yard_shedder_note(yard_shedder *shedder, yard_timed_job job, yard_timed_run run,
                       bool is_saturated, uint64_t now_us)
{
    follow_peak(&shedder->peak_elapsed_us, run.elapsed_us);
    follow_peak(&shedder->peak_work_us, run.work_us);
    float *item_us = &shedder->item_us[job.kind];
    float seen_us = job.items > 0 ? (float)run.work_us / (float)job.items : *item_us;
    if (!run.has_expired) {
        *item_us += (seen_us - *item_us) / ITEM_MEMORY;
        return;
    }
    /* It needed more than it had, by an unknown amount. */
    *item_us = *item_us > 2 * seen_us ? *item_us : (*item_us + 2 * seen_us) / 2;
    bool has_waited = run.work_us / job.cpus < job.allowed_us - job.allowed_us / FRESH_PARTS;
    if (is_saturated && has_waited)
        note_loss(shedder, job, now_us);
}
