/* A game shard: guards patrol through a wall whose door keeps moving.
 * Usage: shard REDIS_URL. It plays until Ctrl-C, and then waits for what it has asked. */
#include <pathyard/client.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>

enum { SIDE = 32, GUARDS = 8, TICK_MS = 20, TICKS_PER_DOOR = 10, TICKS_PER_REPORT = 25 };

typedef struct {
    pathyard_cell at, goal;
    pathyard_result *route; /* NULL while it has none */
    size_t step;
    bool is_waiting;
} guard;

static volatile sig_atomic_t is_stopping;
static long asked, answered, failed;

static bool ask(pathyard_client *client, pathyard_request request)
{
    request.world = "keep";
    bool was_taken = pathyard_submit(client, &request) != 0;
    asked += was_taken;
    return was_taken;
}

static void move_door(pathyard_client *client, long row)
{
    char json[256];
    snprintf(json, sizeof json,
             "{\"changes\":[{\"do\":\"paint\",\"rect\":[%d,0,1,%d],\"terrain\":0},"
             "{\"do\":\"paint\",\"rect\":[%d,%ld,1,1],\"terrain\":1}]}",
             SIDE / 2, SIDE, SIDE / 2, row);
    ask(client, (pathyard_request){.op = "world.edit", .json = json});
}

static void take_result(pathyard_result *result)
{
    guard *asker = pathyard_result_user(result);
    answered++;
    if (pathyard_result_error(result)) {
        fprintf(stderr, "%s: %s\n", pathyard_result_error(result), pathyard_result_message(result));
        failed++;
    }
    if (asker)
        *asker = (guard){.at = asker->at, .goal = asker->goal, .route = result};
    else
        pathyard_result_free(result);
}

static void patrol(pathyard_client *client, guard *self)
{
    const pathyard_answer *path = self->route ? pathyard_result_answer(self->route, 0) : NULL;
    if (path && self->step < path->point_count) {
        pathyard_point next = path->points[self->step++];
        self->at = (pathyard_cell){(int32_t)next.x, (int32_t)next.y};
    } else if (!self->is_waiting) {
        pathyard_result_free(self->route);
        self->route = NULL;
        self->goal.x = self->at.x == 0 ? SIDE - 1 : 0;
        self->is_waiting =
            ask(client, (pathyard_request){.op = "path",
                                           .json = "{\"output\":\"cells\"}",
                                           .trips = &(pathyard_trip){self->at, self->goal},
                                           .count = 1,
                                           .user = self});
    }
}

static void report(pathyard_client *client, long tick)
{
    char trouble[256];
    printf("tick %ld: asked %ld, answered %ld, failed %ld; %s\n", tick, asked, answered, failed,
           pathyard_is_connected(client, trouble, sizeof trouble) ? "connected" : trouble);
    fflush(stdout);
}

static void stop(int signal_number)
{
    is_stopping = signal_number;
}

int main(int argc, char **argv)
{
    const char *why = "usage: shard REDIS_URL";
    pathyard_client *client =
        argc == 2 ? pathyard_open(&(pathyard_options){.url = argv[1]}, &why) : NULL;
    if (!client) {
        fprintf(stderr, "%s\n", why);
        return 2;
    }
    signal(SIGINT, stop);

    /* There is no need to wait for an edit: every later job sees it. */
    ask(client,
        (pathyard_request){.op = "world.create",
                           .json = "{\"width\":32,\"height\":32,\"fill\":1,\"replace\":true}"});
    guard guards[GUARDS];
    for (int i = 0; i < GUARDS; i++)
        guards[i] = (guard){.at = {0, i * 4}, .goal = {0, i * 4}};

    long tick = 0;
    for (; !is_stopping || answered < asked; tick++) {
        for (pathyard_result *result; (result = pathyard_poll(client));)
            take_result(result);
        if (!is_stopping && tick % TICKS_PER_DOOR == 0)
            move_door(client, tick / TICKS_PER_DOOR % SIDE);
        for (int i = 0; !is_stopping && i < GUARDS; i++)
            patrol(client, &guards[i]);
        if (tick % TICKS_PER_REPORT == 0)
            report(client, tick);
        nanosleep(&(struct timespec){.tv_nsec = TICK_MS * 1000000L}, NULL);
    }

    report(client, tick);
    for (int i = 0; i < GUARDS; i++)
        pathyard_result_free(guards[i].route);
    pathyard_close(client);
    return failed > 0;
}
