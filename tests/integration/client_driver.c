/* Lets test_client.py call the client library: a line of tab-separated words in, a line of JSON
 * out. Its arguments are the options: url, partition, max_pending, max_bytes, journal_bytes,
 * once_ms and timeout_ms. */
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <pathyard/client.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_QUERIES = 16 };

static char *word(char **rest)
{
    char *next = strsep(rest, "\t\n");
    return next && next[0] ? next : NULL;
}

static long number(char **rest)
{
    const char *text = word(rest);
    return text ? strtol(text, NULL, 10) : 0;
}

static pathyard_cell cell(char **rest)
{
    int32_t x = (int32_t)number(rest);
    return (pathyard_cell){x, (int32_t)number(rest)};
}

static double real(char **rest)
{
    const char *text = word(rest);
    return text ? strtod(text, NULL) : 0;
}

static pathyard_point position(char **rest)
{
    const double x = real(rest);
    return (pathyard_point){x, real(rest)};
}

/* op, json, and the positions of one trip, or of one goal for a field. */
static void submit_in_world(pathyard_client *client, char *rest)
{
    pathyard_request request = {.user = client, .world = "w", .count = 1};
    request.op = word(&rest);
    request.json = word(&rest);
    pathyard_world_trip trip = {.from = position(&rest)};
    trip.to = position(&rest);
    if (request.op && strcmp(request.op, "field") == 0)
        request.world_goals = &trip.from;
    else
        request.world_trips = &trip;
    printf("%" PRIu64, pathyard_submit(client, &request));
}

/* op, json, "cells", "world" or "3d", and the three numbers of each end of one trip, or of one goal
 * for a field. */
static void submit_on_floors(pathyard_client *client, char *rest)
{
    pathyard_request request = {.user = client, .world = "w", .count = 1};
    request.op = word(&rest);
    request.json = word(&rest);
    const char *form = strsep(&rest, "\t");
    pathyard_point_3d ends[2];
    for (size_t i = 0; i < 2; i++) {
        const pathyard_point pair = position(&rest);
        ends[i] = (pathyard_point_3d){pair.x, pair.y, real(&rest)};
    }
    const pathyard_trip_3d in_3d = {ends[0], ends[1]};
    const pathyard_world_trip in_world = {{ends[0].x, ends[0].y}, {ends[1].x, ends[1].y}};
    const pathyard_trip in_cells = {{(int32_t)ends[0].x, (int32_t)ends[0].y},
                                    {(int32_t)ends[1].x, (int32_t)ends[1].y}};
    const int32_t floors[] = {(int32_t)ends[0].z, (int32_t)ends[1].z};
    const bool is_field = request.op && strcmp(request.op, "field") == 0;
    request.floors = floors;
    if (strcmp(form, "3d") == 0) {
        request.floors = NULL;
        request.goals_3d = is_field ? &in_3d.from : NULL;
        request.trips_3d = is_field ? NULL : &in_3d;
    } else if (strcmp(form, "world") == 0) {
        request.world_goals = is_field ? &in_world.from : NULL;
        request.world_trips = is_field ? NULL : &in_world;
    } else {
        request.goals = is_field ? &in_cells.from : NULL;
        request.trips = is_field ? NULL : &in_cells;
    }
    printf("%" PRIu64, pathyard_submit(client, &request));
}

/* op, world, json, data, bulk, "trips" or "goals", their count, their coordinates, partition. */
static void submit(pathyard_client *client, char *rest)
{
    pathyard_trip trips[MAX_QUERIES];
    pathyard_cell goals[MAX_QUERIES];
    pathyard_request request = {.user = client};
    request.op = word(&rest);
    request.world = word(&rest);
    request.json = word(&rest);
    request.data = word(&rest);
    request.data_size = request.data ? strlen(request.data) : 0;
    request.bulk = number(&rest);
    const char *kind = word(&rest);
    request.trips = kind && strcmp(kind, "trips") == 0 ? trips : NULL;
    request.goals = kind && !request.trips ? goals : NULL;
    request.count = (size_t)number(&rest);
    for (size_t i = 0; i < request.count && i < MAX_QUERIES; i++) {
        goals[i] = trips[i].from = cell(&rest);
        if (request.trips)
            trips[i].to = cell(&rest);
    }
    request.partition = word(&rest);
    uint64_t id = pathyard_submit(client, &request);
    printf("%" PRId64, id ? (int64_t)id : -errno);
}

static void print_answer(const pathyard_answer *answer)
{
    printf("{\"status\":%d,\"yes\":%d,\"cost\":%.17g,\"goal\":%zu,\"cell\":[%d,%d],\"points\":[",
           answer->status, answer->yes, answer->cost, answer->goal, answer->cell.x, answer->cell.y);
    for (size_t i = 0; i < answer->point_count; i++)
        printf("%s[%.17g,%.17g]", i ? "," : "", answer->points[i].x, answer->points[i].y);
    printf("],\"links\":[");
    for (size_t i = 0; i < answer->link_count; i++)
        printf("%s[\"%s\",%zu]", i ? "," : "", answer->links[i].name, answer->links[i].at);
    printf("],\"floor\":%d,\"floors\":[", answer->floor);
    for (size_t i = 0; answer->floors && i < answer->point_count; i++)
        printf("%s%d", i ? "," : "", answer->floors[i]);
    printf("],\"points_3d\":[");
    for (size_t i = 0; answer->points_3d && i < answer->point_count; i++)
        printf("%s[%.17g,%.17g,%.17g]", i ? "," : "", answer->points_3d[i].x,
               answer->points_3d[i].y, answer->points_3d[i].z);
    printf("],\"position_3d\":[%.17g,%.17g,%.17g]", answer->position_3d.x, answer->position_3d.y,
           answer->position_3d.z);
    printf(",\"velocity\":[%.17g,%.17g],\"radius\":%.17g,\"blocked_by\":%td", answer->velocity.x,
           answer->velocity.y, answer->radius, (ptrdiff_t)answer->blocked_by);
    printf(",\"position\":[%.17g,%.17g]}", answer->position.x, answer->position.y);
}

static void print_result(const pathyard_client *client, const pathyard_result *result)
{
    if (!result || pathyard_result_user(result) != client) {
        printf("null");
        return;
    }
    const char *error = pathyard_result_error(result);
    printf("{\"id\":%" PRIu64 ",\"error\":\"%s\",\"version\":\"%s\",\"json\":%s,\"answers\":[",
           pathyard_result_id(result), error ? error : "", pathyard_result_version(result),
           pathyard_result_json(result));
    for (size_t i = 0; i < pathyard_result_count(result); i++) {
        printf("%s", i ? "," : "");
        print_answer(pathyard_result_answer(result, i));
    }
    printf("]}");
}

static void sample(const pathyard_result *result, char *rest)
{
    const pathyard_answer *answer = pathyard_result_answer(result, (size_t)number(&rest));
    pathyard_flow flow = pathyard_field_sample(answer->field, cell(&rest));
    printf("{\"kind\":%d,\"next\":[%d,%d],\"heading\":[%.17g,%.17g],\"cost\":%.17g}", flow.kind,
           flow.next.x, flow.next.y, flow.heading.x, flow.heading.y,
           isinf(flow.cost) ? -1 : flow.cost);
}

static void sample_at(const pathyard_result *result, char *rest)
{
    pathyard_world_flow flow =
        pathyard_field_sample_at(pathyard_result_answer(result, 0)->field, position(&rest));
    if (flow.kind == PATHYARD_FLOW_OUTSIDE)
        printf("null");
    else
        printf("{\"kind\":%d,\"next\":[%.17g,%.17g],\"heading\":[%.17g,%.17g],\"cost\":%.17g}",
               flow.kind, flow.next.x, flow.next.y, flow.heading.x, flow.heading.y, flow.cost);
}

/* x, y and floor. Prints the kind, and the same three for what is next. */
static void sample_on(const pathyard_result *result, bool is_in_world, char *rest)
{
    const pathyard_field *field = pathyard_result_answer(result, 0)->field;
    if (is_in_world) {
        const pathyard_point at = position(&rest);
        const pathyard_world_floor_flow step =
            pathyard_field_sample_at_on(field, at, (int32_t)number(&rest));
        printf("[%d,%.17g,%.17g,%d]", step.flow.kind, step.flow.next.x, step.flow.next.y,
               step.next_floor);
        return;
    }
    const pathyard_cell at = cell(&rest);
    const pathyard_floor_flow step = pathyard_field_sample_on(field, at, (int32_t)number(&rest));
    printf("[%d,%d,%d,%d]", step.flow.kind, step.flow.next.x, step.flow.next.y, step.next_floor);
}

static void floor_after(const pathyard_result *result, char *rest)
{
    const pathyard_point from = position(&rest);
    printf("%d", pathyard_field_floor_after_at(pathyard_result_answer(result, 0)->field, from,
                                               position(&rest)));
}

/* As JSON, in which one that is not finite is null. */
static void print_numbers(const char *before, const double *numbers, size_t count)
{
    printf("%s", before);
    for (size_t i = 0; i < count; i++) {
        printf("%s", i ? "," : "");
        if (isfinite(numbers[i]))
            printf("%.17g", numbers[i]);
        else
            printf("null");
    }
}

/* A unit and a time. */
static void march(const pathyard_result *result, char *rest)
{
    const size_t unit = (size_t)number(&rest);
    const double seconds = real(&rest);
    const pathyard_point at = pathyard_result_march_position(result, unit, seconds);
    const pathyard_point_3d in_3d = pathyard_result_march_position_3d(result, unit, seconds);
    const pathyard_point facing = pathyard_result_march_facing(result);
    print_numbers("{\"position\":[", (double[]){at.x, at.y}, 2);
    print_numbers("],\"position_3d\":[", (double[]){in_3d.x, in_3d.y, in_3d.z}, 3);
    print_numbers("],\"facing\":[", (double[]){facing.x, facing.y}, 2);
    printf("],\"floor\":%d,\"seconds\":%.17g}", pathyard_result_march_floor(result, unit, seconds),
           pathyard_result_march_seconds(result));
}

/* The clock, the time step, and each unit's position. */
static void lead(const pathyard_result *result, char *rest)
{
    pathyard_agent agents[MAX_QUERIES] = {0};
    const size_t count = pathyard_result_count(result);
    if (count > MAX_QUERIES)
        abort();
    const double seconds = real(&rest);
    const double time_step = real(&rest);
    for (size_t i = 0; i < count; i++)
        agents[i].at = position(&rest);
    const double clock = pathyard_result_march_lead(result, seconds, time_step, agents);
    print_numbers("{\"clock\":", &clock, 1);
    printf(",\"aims\":[");
    for (size_t i = 0; i < count; i++) {
        print_numbers(i ? ",[" : "[", (double[]){agents[i].aim.x, agents[i].aim.y}, 2);
        printf("]");
    }
    printf("]}");
}

static void obey(pathyard_client *client, pathyard_result **latest, char *rest)
{
    const char *command = strsep(&rest, "\t\n");
    char why[512];
    if (strcmp(command, "submit") == 0) {
        submit(client, rest);
    } else if (strcmp(command, "wait") == 0) {
        pathyard_result_free(*latest);
        *latest = pathyard_wait(client, (int)number(&rest));
        print_result(client, *latest);
    } else if (strcmp(command, "sample") == 0) {
        sample(*latest, rest);
    } else if (strcmp(command, "submit_in_world") == 0) {
        submit_in_world(client, rest);
    } else if (strcmp(command, "sample_at") == 0) {
        sample_at(*latest, rest);
    } else if (strcmp(command, "submit_on_floors") == 0) {
        submit_on_floors(client, rest);
    } else if (strcmp(command, "sample_on") == 0 || strcmp(command, "sample_at_on") == 0) {
        sample_on(*latest, strcmp(command, "sample_at_on") == 0, rest);
    } else if (strcmp(command, "floor_after") == 0) {
        floor_after(*latest, rest);
    } else if (strcmp(command, "march") == 0) {
        march(*latest, rest);
    } else if (strcmp(command, "lead") == 0) {
        lead(*latest, rest);
    } else if (strcmp(command, "cancel") == 0) {
        printf("%d", pathyard_cancel(client, (uint64_t)number(&rest)));
    } else if (strcmp(command, "accept") == 0) {
        printf("%d", pathyard_accept_world(client, word(&rest)));
    } else if (strcmp(command, "readable") == 0) {
        printf("%d", poll(&(struct pollfd){pathyard_descriptor(client), POLLIN, 0}, 1, 0));
    } else {
        printf("\"%s\"", pathyard_is_connected(client, why, sizeof why) ? "" : why);
    }
    printf("\n");
    fflush(stdout);
}

int main(int argc, char **argv)
{
    if (argc != 8)
        return 2;
    pathyard_options options = {.url = argv[1],
                                .partition = argv[2],
                                .max_pending = (size_t)number(&argv[3]),
                                .max_bytes = (size_t)number(&argv[4]),
                                .journal_bytes = (size_t)number(&argv[5]),
                                .once_ms = (uint32_t)number(&argv[6]),
                                .timeout_ms = (uint32_t)number(&argv[7])};
    pathyard_client *client = pathyard_open(&options, NULL);
    if (!client)
        return 1;
    pathyard_result *latest = NULL;
    char *line = NULL;
    for (size_t size = 0; getline(&line, &size, stdin) > 0;)
        obey(client, &latest, line);
    free(line);
    pathyard_close(client);
    pathyard_result_free(latest);
    return 0;
}
