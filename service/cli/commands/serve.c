#include <pthread.h>
#include <signal.h>

#include "service/cli/command.h"
#include "service/cli/serving.h"

static void reload(yard_serving *serving, const yard_call *call)
{
    yard_settings fresh;
    yard_settings_error error;
    if (yard_settings_load(&call->sources, &fresh, &error)) {
        const char *fixed = yard_settings_needing_restart(&call->settings, &fresh);
        if (fixed)
            yard_log(&serving->logger, YARD_LOG_WARN, "a changed setting needs a restart",
                     "setting", fixed, NULL);
        yard_serving_adjust(serving, &fresh);
    } else {
        yard_log(&serving->logger, YARD_LOG_ERROR, "kept the old settings", "cause", error.text,
                 NULL);
    }
    yard_settings_clear(&fresh);
}

static bool serve_until_stopped(yard_serving *serving, const yard_call *call,
                                const sigset_t *signals)
{
    const struct timespec interval = {.tv_nsec = 100000000};
    while (!yard_worker_failed(serving->worker)) {
        int received = sigtimedwait(signals, NULL, &interval);
        if (received == SIGTERM || received == SIGINT)
            return true;
        if (received == SIGHUP)
            reload(serving, call);
        if (serving->has_redis && !yard_embedded_supervise(&serving->redis, &serving->logger))
            return false;
    }
    return false;
}

static int serve(yard_call *call)
{
    /* Blocked before any thread starts, so that only this one sees them. */
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);

    yard_serving serving;
    bool ok = yard_serving_start(&serving, &call->settings, true) &&
              serve_until_stopped(&serving, call, &signals);
    yard_serving_stop(&serving);
    return ok ? YARD_EXIT_OK : YARD_EXIT_FAILED;
}

const yard_command yard_command_serve = {
    .name = "serve",
    .usage = "[FLAGS]",
    .summary = "Run a worker. SIGTERM drains it and SIGHUP reloads its settings.",
    .setting_flags = YARD_ALL_FLAGS,
    .run = serve,
};
