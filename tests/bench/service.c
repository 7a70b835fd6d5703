#include "tests/bench/service.h"

#include <ftw.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "queue/command.h"
#include "queue/connection.h"
#include "tests/bench/bench.h"

enum { PATIENCE_MS = 120000 };

pathyard_client *service_connect(const service *running, const char *partition)
{
    char why[256];
    for (int attempt = 0; attempt < 500; attempt++, usleep(10000)) {
        pathyard_client *client =
            yard_client_open_verbatim(running->url, partition, PATIENCE_MS, why, sizeof why);
        if (client)
            return client;
    }
    die("%s", why);
}

static yard_connection *send_to_redis(const service *running, const char *const *words)
{
    char why[256];
    yard_connection *connection =
        yard_connection_dial(running->url, "main", PATIENCE_MS, why, sizeof why);
    if (!connection)
        die("%s", why);
    for (; *words; words++)
        yard_command_add(connection, *words);
    yard_command_end(connection);
    return connection;
}

static uint64_t ask_redis(const service *running, const char *const *words)
{
    yard_connection *connection = send_to_redis(running, words);
    uint64_t number;
    if (!yard_command_receive_number(connection, &number))
        die("%s", yard_connection_error(connection));
    yard_connection_destroy(connection);
    return number;
}

static double cpu_of(pid_t process)
{
    clockid_t clock;
    if (clock_getcpuclockid(process, &clock) != 0)
        die("cannot read a process's CPU time");
    return seconds_on(clock);
}

double service_cpu(const service *running)
{
    return cpu_of(running->process);
}

double service_redis_cpu(const service *running)
{
    yard_connection *connection = send_to_redis(running, (const char *[]){"INFO", "server", NULL});
    yard_auto_reply *info = yard_command_receive(connection);
    const char *line = info && info->str ? strstr(info->str, "process_id:") : NULL;
    if (!line)
        die("Redis did not give its process");
    yard_connection_destroy(connection);
    return cpu_of((pid_t)strtol(line + strlen("process_id:"), NULL, 10));
}

uint64_t service_bulk_length(const service *running)
{
    return ask_redis(running, (const char *[]){"XLEN", "pathyard:{main}:bulk", NULL});
}

service service_start(const grid *map)
{
    service running = {.folder = "/tmp/pathyard-bench-XXXXXX"};
    if (!mkdtemp(running.folder))
        die("cannot create a folder");
    snprintf(running.url, sizeof running.url, "unix://%s/redis.sock", running.folder);
    running.process = fork();
    if (running.process == 0) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        execl(PATHYARD_PROGRAM, "pathyard", "serve", "--embedded", "--data-dir", running.folder,
              "--partition", "main", "--log-level", "warn", NULL);
        die("cannot run %s", PATHYARD_PROGRAM);
    }
    running.client = service_connect(&running, "main");
    /* So that no figure is the disk's. */
    ask_redis(&running, (const char *[]){"CONFIG", "SET", "appendonly", "no", NULL});
    char *request = create_body(map);
    yard_client_send(running.client, YARD_STREAM_EDITS, request,
                     (yard_bytes){(const char *)map->terrain, grid_area(map)}, NULL);
    free(request);
    pathyard_result_free(service_receive(running.client));
    scenario any = {.steps = &(scenario_step){.patch = -1}, .step_count = 1};
    service_round_trip(running.client, YARD_STREAM_JOBS, scenario_job(&any, "path", "", 1));
    return running;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

void service_stop(service *running)
{
    pathyard_close(running->client);
    kill(running->process, SIGTERM);
    waitpid(running->process, NULL, 0);
    nftw(running->folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

void service_send(pathyard_client *client, yard_stream stream, char *request)
{
    yard_client_send(client, stream, request, (yard_bytes){0}, NULL);
    free(request);
}

pathyard_result *service_receive(pathyard_client *client)
{
    pathyard_result *result = pathyard_wait(client, PATIENCE_MS);
    if (!result || pathyard_result_error(result))
        die("%s", result ? pathyard_result_json(result) : YARD_NO_REPLY_MESSAGE);
    return result;
}

double service_round_trip(pathyard_client *client, yard_stream stream, char *request)
{
    double began = wall_now();
    service_send(client, stream, request);
    pathyard_result_free(service_receive(client));
    return wall_now() - began;
}
