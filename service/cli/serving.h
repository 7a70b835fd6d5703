/* A worker and what the settings put around it: an embedded Redis, worlds to load, HTTP. */
#pragma once
#include "config/settings.h"
#include "maps/formats/map.h"
#include "service/embedded/embedded.h"
#include "service/http/http.h"

typedef struct {
    yard_logger logger;
    bool has_redis;
    yard_embedded redis;
    yard_map *maps; /* one for each world of the settings */
    char **bodies;  /* the request for each */
    size_t map_count;
    yard_preload *preloads;
    yard_worker *worker;
    yard_http *http;
} yard_serving;

/* The settings must outlive it. False after complaining. Stop it either way. */
bool yard_serving_start(yard_serving *serving, const yard_settings *settings, bool is_persistent);

/* Takes up the settings that can change while it runs. */
void yard_serving_adjust(yard_serving *serving, const yard_settings *settings);

void yard_serving_stop(yard_serving *serving);
