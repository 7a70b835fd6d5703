#include "workers/runtime/dispatch/usage.h"

enum { SHOWN_IN_METRICS = 10 };

void yard_usage_init(yard_usage *usage)
{
    pthread_mutex_init(&usage->client_cpu.lock, NULL);
    pthread_mutex_init(&usage->world_cpu.lock, NULL);
    pthread_mutex_init(&usage->lock, NULL);
}

void yard_usage_add_job(yard_usage *usage, yard_claimed_job *claimed)
{
    uint64_t work_us = claimed->work_us;
    uint64_t added_us = claimed->usage_us;
    do {
        if (added_us >= work_us)
            return;
    } while (!atomic_compare_exchange_weak(&claimed->usage_us, &added_us, work_us));
    uint64_t now_ms = yard_clock_ms();
    yard_recent_hitters_add(&usage->client_cpu, yard_bytes_of(claimed->client), work_us - added_us,
                            now_ms);
    yard_recent_hitters_add(&usage->world_cpu, yard_bytes_of(claimed->world.text),
                            work_us - added_us, now_ms);
}

void yard_usage_set_counts(yard_usage *usage, const yard_hitters *queued,
                           const yard_hitters *unread)
{
    pthread_mutex_lock(&usage->lock);
    yard_hitters_rank(queued, &usage->queued);
    yard_hitters_rank(unread, &usage->unread);
    pthread_mutex_unlock(&usage->lock);
}

void yard_usage_rank(yard_usage *usage, yard_measure measure, yard_ranking *ranking)
{
    if (measure == YARD_CLIENT_CPU || measure == YARD_WORLD_CPU) {
        yard_recent_hitters_rank(measure == YARD_CLIENT_CPU ? &usage->client_cpu
                                                            : &usage->world_cpu,
                                 yard_clock_ms(), ranking);
        return;
    }
    pthread_mutex_lock(&usage->lock);
    *ranking = measure == YARD_CLIENT_QUEUED ? usage->queued : usage->unread;
    pthread_mutex_unlock(&usage->lock);
}

void yard_usage_rank_for_metrics(yard_usage *usage, yard_measure measure, yard_ranking *ranking)
{
    static const uint64_t heavy[YARD_MEASURES] = {[YARD_CLIENT_CPU] = 3000000,
                                                  [YARD_WORLD_CPU] = 3000000,
                                                  [YARD_CLIENT_QUEUED] = YARD_MANY_JOBS,
                                                  [YARD_CLIENT_UNREAD] = YARD_MANY_UNREAD_BYTES};
    yard_usage_rank(usage, measure, ranking);
    yard_labels *labels = measure == YARD_WORLD_CPU ? &usage->world_labels : &usage->client_labels;
    size_t shown = 0;
    pthread_mutex_lock(&usage->lock);
    for (size_t i = 0; i < ranking->count && i < SHOWN_IN_METRICS; i++) {
        const yard_ranked item = ranking->items[i];
        if (yard_labels_admit(labels, item.name, item.weight >= heavy[measure], yard_clock_ms()))
            ranking->items[shown++] = item;
    }
    pthread_mutex_unlock(&usage->lock);
    ranking->count = shown;
}
