#include "service/embedded/embedded.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "maps/base/clock.h"
#include "queue/connection.h"
#include "service/base/complain.h"
#include "service/base/cpus.h"
#include "service/embedded/aof_repair.h"
#include "workers/runtime/base/aof.h"

#define SOCKET_NAME "redis.sock"

enum {
    POLL_US = 10000,
    LOCK_WAIT_MS = 3000, /* for a server whose worker was killed to end too */
    RESTART_INTERVAL_MS = 1000,
    CONNECTION_TIMEOUT_MS = 1000,
    NOT_INSTALLED = 127,
    MEMORY_SHARE = 4, /* a rewrite of its log may double it, and the worker needs the rest */
};

bool yard_embedded_url(const char *folder, yard_socket_url *url)
{
    char absolute[PATH_MAX];
    if (!realpath(folder, absolute)) {
        yard_complain("%s: %s; is 'pathyard serve --embedded' running there?", folder,
                      strerror(errno));
        return false;
    }
    if (strlen(absolute) + sizeof "/" SOCKET_NAME > sizeof((struct sockaddr_un){0}).sun_path) {
        yard_complain("%s is too long a path for a socket; choose a shorter --data-dir", absolute);
        return false;
    }
    char *end = stpcpy(url->text, "unix://");
    for (const char *letter = absolute; *letter; letter++)
        end += *letter == '%' ? sprintf(end, "%%25") : sprintf(end, "%c", *letter);
    stpcpy(end, "/" SOCKET_NAME);
    return true;
}

_Noreturn static void become_server(const yard_embedded *redis, const char *max_memory,
                                    pid_t parent)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    /* In its own group it does not see Ctrl-C, so it is still there while the worker drains. */
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    fcntl(redis->lock, F_SETFD, 0);
    if (getppid() != parent || chdir(redis->folder) != 0)
        _exit(EXIT_FAILURE);
    close(creat(YARD_EMBEDDED_CONFIG, S_IRUSR | S_IWUSR));
    const char *words[] = {
        NULL, YARD_EMBEDDED_CONFIG, "--port", "0", "--unixsocket", SOCKET_NAME, "--unixsocketperm",
        "700", "--save", "", "--appendonly", redis->is_persistent ? "yes" : "no",
        /* Workers sync it. See workers/runtime/base/aof.h. */
        "--appendfsync", "no", "--maxmemory", max_memory, "--logfile", "redis.log", NULL};
    static const char *const programs[] = {"redis-server", "valkey-server"};
    for (size_t i = 0; i < sizeof programs / sizeof *programs; i++) {
        words[0] = programs[i];
        execvp(words[0], (char *const *)words);
    }
    _exit(NOT_INSTALLED);
}

static uint64_t max_memory_of(const yard_embedded *redis)
{
    return redis->max_memory ? redis->max_memory : yard_usable_memory() / MEMORY_SHARE;
}

uint64_t yard_embedded_peak_memory(const yard_embedded *redis)
{
    return 2 * max_memory_of(redis);
}

/* False after complaining, if its files are not fit to start from. */
static bool spawn(yard_embedded *redis, const yard_logger *logger)
{
    if (redis->is_persistent && !yard_aof_repair(redis->folder, logger))
        return false;
    yard_log_digits max_memory = yard_log_number(max_memory_of(redis));
    pid_t parent = getpid();
    redis->started_ms = yard_clock_ms();
    redis->process = fork();
    if (redis->process == 0)
        become_server(redis, max_memory.text, parent);
    return true;
}

static bool lock_folder(yard_embedded *redis)
{
    char path[PATH_MAX + sizeof "/" YARD_EMBEDDED_LOCK];
    snprintf(path, sizeof path, "%s/" YARD_EMBEDDED_LOCK, redis->folder);
    redis->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (redis->lock < 0) {
        yard_complain("cannot write in %s: %s", redis->folder, strerror(errno));
        return false;
    }
    for (uint64_t give_up_ms = yard_clock_ms() + LOCK_WAIT_MS; yard_clock_ms() < give_up_ms;
         usleep(POLL_US))
        if (flock(redis->lock, LOCK_EX | LOCK_NB) == 0)
            return true;
    yard_complain("another server is using %s; add workers to it with --redis %s", redis->folder,
                  redis->url.text);
    close(redis->lock);
    return false;
}

/* Loading the data may take any length of time, so only the server's end stops the wait. */
static bool await_server(yard_embedded *redis)
{
    yard_connection *connection = NULL;
    int status = 0;
    while (redis->process > 0 && !(connection = yard_connection_dial(
                                       redis->url.text, "main", CONNECTION_TIMEOUT_MS, NULL, 0))) {
        if (waitpid(redis->process, &status, WNOHANG) != 0)
            redis->process = -1;
        usleep(POLL_US);
    }
    bool is_up = connection != NULL;
    yard_connection_destroy(connection);
    if (WIFEXITED(status) && WEXITSTATUS(status) == NOT_INSTALLED)
        yard_complain("redis-server is not installed; on Debian: apt install redis-server");
    else if (!is_up)
        yard_complain("redis-server did not start; see %s/redis.log", redis->folder);
    return is_up;
}

bool yard_embedded_start(yard_embedded *redis, const char *folder, bool is_persistent)
{
    redis->is_persistent = is_persistent;
    if ((mkdir(folder, S_IRWXU) != 0 && errno != EEXIST) || !realpath(folder, redis->folder)) {
        yard_complain("cannot create %s: %s", folder, strerror(errno));
        return false;
    }
    if (!yard_embedded_url(folder, &redis->url) || !lock_folder(redis))
        return false;
    redis->process = -1;
    if (spawn(redis, &(yard_logger){YARD_LOG_WARN}) && await_server(redis))
        return true;
    yard_embedded_stop(redis);
    return false;
}

bool yard_embedded_supervise(yard_embedded *redis, const yard_logger *logger)
{
    if (redis->process > 0 && waitpid(redis->process, NULL, WNOHANG) != 0) {
        yard_log(logger, YARD_LOG_ERROR, "the embedded Redis ended; starting it again", "folder",
                 redis->folder, NULL);
        redis->process = -1;
    }
    return redis->process > 0 || yard_clock_ms() - redis->started_ms < RESTART_INTERVAL_MS ||
           spawn(redis, logger);
}

void yard_embedded_stop(yard_embedded *redis)
{
    if (redis->process > 0) {
        kill(redis->process, SIGTERM);
        waitpid(redis->process, NULL, 0);
    }
    close(redis->lock);
}
