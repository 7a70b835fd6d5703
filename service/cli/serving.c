#include "service/cli/serving.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "service/base/allocator.h"
#include "service/base/cpus.h"
#include "service/cli/command.h"
#include "service/cli/map_file.h"
#include "service/cli/session.h"
#include "service/inspector/inspector.h"

static uint64_t or_else(uint64_t setting, uint64_t automatic)
{
    return setting == YARD_AUTO ? automatic : setting;
}

/* The caches leave half of the limit to the worlds and the jobs, and yield more when needed. */
static yard_worker_size size_of(const yard_serving *serving, const yard_settings *settings)
{
    uint64_t threads = settings->threads ? settings->threads : yard_usable_cpus();
    uint64_t for_redis = serving->has_redis ? yard_embedded_peak_memory(&serving->redis) : 0;
    uint64_t limit = or_else(settings->memory_limit,
                             yard_default_memory_limit(yard_read_memory_bounds(), for_redis));
    return (yard_worker_size){.threads =
                                  threads < YARD_MAX_THREADS ? (unsigned)threads : YARD_MAX_THREADS,
                              .memory_bytes = limit,
                              .cache_bytes = or_else(settings->cache_size, limit / 8 * 3),
                              .field_cache_bytes = or_else(settings->field_cache_size, limit / 8)};
}

/* The caller frees it. NULL after complaining. Nobody gets the reply to a preload, so changes
 * that a worker would refuse are found here. */
static char *checked_request(const yard_world_setting *world, const yard_map *map)
{
    bool ok = !(map->exported || map->changes || map->origin.x || map->origin.y) ||
              yard_check_map_request(map, world->name);
    json_auto_t *body = ok ? yard_map_request(map, world->name) : NULL;
    char *text = json_dumps(body, JSON_COMPACT);
    if (!text)
        yard_complain("%s: cannot make a world of it", world->file);
    return text;
}

static bool read_worlds(yard_serving *serving, const yard_settings *settings, size_t *preload_count)
{
    const yard_strings *partitions = &settings->partitions;
    serving->maps = calloc(settings->world_count + 1, sizeof *serving->maps);
    serving->bodies = calloc(settings->world_count + 1, sizeof *serving->bodies);
    serving->preloads = calloc(settings->world_count * partitions->count + 1, sizeof(yard_preload));
    if (!serving->maps || !serving->bodies || !serving->preloads) {
        yard_complain("out of memory");
        return false;
    }
    for (size_t i = 0; i < settings->world_count; i++) {
        const yard_world_setting *world = &settings->worlds[i];
        yard_map *map = &serving->maps[serving->map_count++];
        if (!yard_read_map(world->file, NULL, map))
            return false;
        serving->bodies[i] = checked_request(world, map);
        if (!serving->bodies[i])
            return false;
        for (size_t j = 0; j < partitions->count; j++)
            if (!world->partition || strcmp(world->partition, partitions->items[j]) == 0)
                serving->preloads[(*preload_count)++] = (yard_preload){
                    partitions->items[j], world->name, serving->bodies[i], yard_map_data(map)};
    }
    return true;
}

static const char *redis_url_of(const yard_serving *serving, const yard_settings *settings)
{
    return serving->has_redis ? serving->redis.url.text : settings->redis;
}

static bool start_worker(yard_serving *serving, const yard_settings *settings, size_t preload_count)
{
    const yard_worker_options options = {
        .redis_url = redis_url_of(serving, settings),
        .partitions = (const char *const *)settings->partitions.items,
        .partition_count = settings->partitions.count,
        .preloads = serving->preloads,
        .preload_count = preload_count,
        .logger = &serving->logger,
        .size = size_of(serving, settings),
        .redis_timeout_ms = (uint32_t)settings->redis_timeout,
        .lease_ms = (uint32_t)settings->lease,
        .max_attempts = (uint32_t)settings->max_attempts,
        .drain_ms = (uint32_t)settings->drain_time,
        .reply_ttl_ms = (uint32_t)settings->reply_ttl,
        .slow_job_ms = (uint32_t)settings->slow_job,
        .unread_bytes = settings->unread_limit,
        .checkpoint_bytes = settings->checkpoint_after,
    };
    yard_allocator_tune(options.size.memory_bytes);
    char why[256];
    serving->worker = yard_worker_start(&options, why, sizeof why);
    if (!serving->worker)
        yard_complain("%s", why);
    return serving->worker != NULL;
}

bool yard_serving_start(yard_serving *serving, const yard_settings *settings, bool is_persistent)
{
    *serving = (yard_serving){.logger.min = (yard_log_level)settings->log_level};
    size_t preload_count = 0;
    if (!yard_inspector_check_token(settings) || !read_worlds(serving, settings, &preload_count))
        return false;
    if (settings->embedded) {
        serving->redis.max_memory = settings->embedded_memory;
        serving->has_redis =
            yard_embedded_start(&serving->redis, settings->data_dir, is_persistent);
        if (!serving->has_redis)
            return false;
        yard_log(&serving->logger, YARD_LOG_INFO, "started the embedded Redis", "url",
                 serving->redis.url.text, NULL);
    }
    if (!settings->http[0])
        return start_worker(serving, settings, preload_count);
    int socket = yard_http_listen(settings->http);
    if (socket < 0)
        return false;
    if (start_worker(serving, settings, preload_count))
        serving->http =
            yard_http_start(socket, serving->worker, settings, redis_url_of(serving, settings));
    else
        close(socket);
    return serving->http != NULL;
}

void yard_serving_adjust(yard_serving *serving, const yard_settings *settings)
{
    yard_worker_size size = size_of(serving, settings);
    serving->logger.min = (yard_log_level)settings->log_level;
    yard_allocator_tune(size.memory_bytes);
    if (yard_worker_resize(serving->worker, size))
        yard_log(&serving->logger, YARD_LOG_INFO, "reloaded the settings", "threads",
                 yard_log_number(size.threads).text, "memory_limit",
                 yard_log_number(size.memory_bytes).text, NULL);
    else
        yard_log(&serving->logger, YARD_LOG_ERROR, "cannot start that many threads", NULL);
}

void yard_serving_stop(yard_serving *serving)
{
    if (serving->worker) {
        yard_log(&serving->logger, YARD_LOG_INFO, "draining", NULL);
        yard_worker_drain(serving->worker);
        yard_http_stop(serving->http);
        yard_worker_destroy(serving->worker);
        yard_log(&serving->logger, YARD_LOG_INFO, "stopped", NULL);
    }
    if (serving->has_redis)
        yard_embedded_stop(&serving->redis);
    for (size_t i = 0; i < serving->map_count; i++) {
        yard_map_free(&serving->maps[i]);
        free(serving->bodies[i]);
    }
    free(serving->bodies);
    free(serving->maps);
    free(serving->preloads);
}
