/* The inspector: a page, and the two calls that it makes. It is an ordinary client of Redis that
 * adds only to `jobs`, so it cannot change a world. */
#pragma once
#include <stdatomic.h>

#include "config/settings.h"
#include "service/inspector/exchange.h"

/* What it points to must outlive it. Any number of threads may answer with it. */
typedef struct {
    const yard_settings *settings;
    const char *redis_url;
    bool is_on_loopback;
    atomic_bool is_stopping;
} yard_inspector;

/* False, after complaining, if the settings' token is too weak or could not be a cookie. */
bool yard_inspector_check_token(const yard_settings *settings);

/* False if the path is none of its own. */
bool yard_inspector_answer(yard_inspector *inspector, const yard_page_request *request,
                           yard_page *page);
