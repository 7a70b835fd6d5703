/* Load shedding: which of one client's jobs not to start, because they would miss their deadlines.
 * It has no threads or clock.
 *
 * A queue that is served oldest first, and too slowly, starts each job just before it expires. So
 * once a client is *overloaded*, a job is shed unless it has more time left than the client's
 * slowest recent jobs took. The queue then stays short enough for the rest. A client is overloaded
 * only while the CPUs are saturated and its jobs are in fact being lost to waiting, so a wrong
 * estimate does no harm at other times. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { YARD_JOB_KINDS = 40 };

/* A job that has a deadline. */
typedef struct {
    uint64_t allowed_us, age_us; /* from its sending to its deadline, and to its start */
    size_t kind;                 /* jobs of one kind cost about the same for each item */
    size_t items;
    unsigned cpus; /* that it can use at once */
} yard_timed_job;

/* Zeroed for a new client. */
typedef struct {
    uint64_t overloaded_until_us;
    uint64_t allowed_us;                    /* of the last job that was lost to waiting */
    uint64_t peak_elapsed_us, peak_work_us; /* of recent jobs, from start to end; they decay */
    float item_us[YARD_JOB_KINDS];
} yard_shedder;

static inline bool yard_shedder_is_overloaded(const yard_shedder *shedder, uint64_t now_us)
{
    return now_us < shedder->overloaded_until_us;
}

/* 0 if the job should start. Otherwise the time that it would need, which it does not have. */
uint64_t yard_shedder_judge(yard_shedder *shedder, yard_timed_job job, bool is_saturated,
                            uint64_t now_us);

typedef struct {
    uint64_t elapsed_us;
    uint64_t work_us; /* on its items, without any build */
    bool has_expired;
} yard_timed_run;

/* Learns from a job that was started. */
void yard_shedder_note(yard_shedder *shedder, yard_timed_job job, yard_timed_run run,
                       bool is_saturated, uint64_t now_us);
