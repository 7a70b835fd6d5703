/* Which clients and worlds use most of a partition. Every call is safe from any thread. */
#pragma once
#include "workers/runtime/base/heavy_hitters.h"
#include "workers/runtime/base/labels.h"
#include "workers/runtime/dispatch/claimed_job.h"

typedef enum {
    YARD_CLIENT_CPU,    /* microseconds on this worker, lately */
    YARD_WORLD_CPU,     /* the same */
    YARD_CLIENT_QUEUED, /* unanswered jobs, as last counted in Redis */
    YARD_CLIENT_UNREAD, /* bytes of replies, as last counted in Redis */
    YARD_MEASURES,
} yard_measure;

/* Less than this, of one client or of all, is not worth an operator's attention. */
enum { YARD_MANY_JOBS = 100, YARD_MANY_UNREAD_BYTES = 256 << 10 };

typedef struct {
    yard_recent_hitters client_cpu, world_cpu;
    pthread_mutex_t lock; /* guards the rest */
    yard_ranking queued, unread;
    yard_labels client_labels, world_labels;
} yard_usage;

/* It must be zeroed first. */
void yard_usage_init(yard_usage *usage);

/* Adds the CPU time that a job has taken since it was last given here, even if it is running. */
void yard_usage_add_job(yard_usage *usage, yard_claimed_job *claimed);

void yard_usage_set_counts(yard_usage *usage, const yard_hitters *queued,
                           const yard_hitters *unread);

void yard_usage_rank(yard_usage *usage, yard_measure measure, yard_ranking *ranking);

/* The same, but only the top few, and of those only the ones that labels.h admits. */
void yard_usage_rank_for_metrics(yard_usage *usage, yard_measure measure, yard_ranking *ranking);
