#include "sdk/client/result.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "maps/base/answer.h"
#include "sdk/client/json_read.h"
#include "sdk/client/march.h"
#include "sdk/client/verbatim.h"

static void clear(pathyard_result *result)
{
    for (size_t i = 0; i < result->count; i++) {
        const pathyard_answer *answer = &result->answers[i];
        for (size_t link = 0; link < answer->link_count; link++)
            free((void *)answer->links[link].name);
        free((void *)answer->links);
        for (size_t breach = 0; breach < answer->breach_count; breach++)
            free((void *)answer->breaches[breach].name);
        free((void *)answer->breaches);
        free((void *)answer->points);
        free((void *)answer->field);
        free((void *)answer->floors);
        free((void *)answer->breach_floors);
        free((void *)answer->points_3d);
        free((void *)answer->breaches_3d);
    }
    free(result->answers);
    free(result->json);
    yard_march_free(result->march);
    result->march = NULL;
    result->answers = NULL;
    result->json = NULL;
    result->count = result->bytes = 0;
}

static void *allocate(pathyard_result *result, size_t count, size_t size)
{
    result->bytes += count * size;
    return calloc(count, size);
}

static pathyard_status read_status(const json_t *object)
{
    for (yard_answer answer = YARD_ANSWER_OK; answer < YARD_ANSWER_END; answer++)
        if (yard_text_in_is(object, "status", yard_answer_name(answer)))
            return (pathyard_status)answer;
    return PATHYARD_OTHER_STATUS;
}

static pathyard_point point_in(const json_t *reply, const json_t *position)
{
    yard_point point = yard_seen_from_above(reply, position);
    return (pathyard_point){point.x, point.y};
}

static pathyard_point_3d point_3d_in(const json_t *position)
{
    const yard_point pair = yard_pair_in(position);
    return (pathyard_point_3d){pair.x, pair.y, json_number_value(json_array_get(position, 2))};
}

/* The floors or else the heights of a list's items, or of their `member`, if the reply has any. */
static bool read_third_numbers(pathyard_result *result, const json_t *reply, const json_t *list,
                               const char *member, const int32_t **floors,
                               const pathyard_point_3d **points)
{
    const size_t count = json_array_size(list);
    const bool has_heights = json_object_get(reply, "up");
    if (count == 0 || !(has_heights || yard_has_floors(reply)))
        return true;
    pathyard_point_3d *new_points = has_heights ? allocate(result, count, sizeof **points) : NULL;
    int32_t *new_floors = has_heights ? NULL : allocate(result, count, sizeof **floors);
    for (size_t i = 0; i < count; i++) {
        const json_t *item = json_array_get(list, i);
        const json_t *position = member ? json_object_get(item, member) : item;
        if (new_points)
            new_points[i] = point_3d_in(position);
        if (new_floors)
            new_floors[i] = yard_integer_at(position, 2);
    }
    *points = new_points;
    *floors = new_floors;
    return new_points || new_floors;
}

static bool read_points(pathyard_result *result, const json_t *reply, const json_t *path,
                        pathyard_answer *answer)
{
    size_t count = json_array_size(path);
    if (count == 0)
        return true;
    pathyard_point *points = allocate(result, count, sizeof *points);
    for (size_t i = 0; points && i < count; i++)
        points[i] = point_in(reply, json_array_get(path, i));
    answer->points = points;
    answer->point_count = count;
    return points &&
           read_third_numbers(result, reply, path, NULL, &answer->floors, &answer->points_3d);
}

static bool read_links(pathyard_result *result, const json_t *list, pathyard_answer *answer)
{
    size_t count = json_array_size(list);
    if (count == 0 || answer->point_count == 0) /* a field's links are of another kind */
        return true;
    pathyard_link *links = allocate(result, count, sizeof *links);
    answer->links = links;
    for (size_t i = 0; links && i < count; i++) {
        const json_t *link = json_array_get(list, i);
        links[i] = (pathyard_link){strdup(yard_text_in(link, "name")),
                                   (size_t)json_integer_value(json_object_get(link, "at"))};
        if (!links[i].name)
            return false;
        answer->link_count++;
    }
    return links != NULL;
}

static bool read_breaches(pathyard_result *result, const json_t *reply, const json_t *list,
                          pathyard_answer *answer)
{
    size_t count = json_array_size(list);
    pathyard_breach *breaches = count ? allocate(result, count, sizeof *breaches) : NULL;
    answer->breaches = breaches;
    for (size_t i = 0; breaches && i < count; i++) {
        const json_t *breach = json_array_get(list, i);
        breaches[i] = (pathyard_breach){strdup(yard_text_in(breach, "name")),
                                        point_in(reply, json_object_get(breach, "at"))};
        if (!breaches[i].name)
            return false;
        answer->breach_count++;
    }
    return answer->breach_count == count &&
           read_third_numbers(result, reply, list, "at", &answer->breach_floors,
                              &answer->breaches_3d);
}

static void read_steering(const json_t *object, pathyard_answer *answer)
{
    const json_t *velocity = json_object_get(object, "velocity");
    const json_t *blocker = json_object_get(object, "blocked_by");
    if (!velocity)
        return;
    answer->velocity = (pathyard_point){yard_pair_in(velocity).x, yard_pair_in(velocity).y};
    answer->radius = json_number_value(json_object_get(object, "radius"));
    answer->blocked_by = json_is_integer(blocker) ? (size_t)json_integer_value(blocker) : SIZE_MAX;
}

/* The one cell or point that an answer has, or NULL. */
static const json_t *place_in(const json_t *object)
{
    static const char *const names[] = {"hit", "cell", "slot", "next"};
    const json_t *place = NULL;
    for (size_t i = 0; !place && i < sizeof names / sizeof *names; i++)
        place = json_object_get(object, names[i]);
    return place;
}

static bool read_answer(pathyard_result *result, const json_t *reply, const json_t *object,
                        pathyard_answer *answer)
{
    answer->status = read_status(object);
    answer->yes = json_is_true(json_object_get(object, "reachable")) ||
                  json_is_true(json_object_get(object, "clear")) ||
                  json_is_true(json_object_get(object, "valid"));
    answer->cost = json_number_value(json_object_get(object, "cost"));
    answer->goal = (size_t)json_integer_value(json_object_get(object, "goal"));
    read_steering(object, answer);
    const json_t *cell = place_in(object);
    if (yard_text_in_is(reply, "coordinates", "world") || json_object_get(object, "next"))
        answer->position = point_in(reply, cell);
    else
        answer->cell = yard_cell_in(cell);
    const bool has_heights = json_object_get(reply, "up");
    answer->floor =
        has_heights || !cell ? yard_integer_in(object, "floor") : yard_integer_at(cell, 2);
    if (has_heights)
        answer->position_3d = point_3d_in(cell);
    return read_points(result, reply, json_object_get(object, "path"), answer) &&
           read_links(result, json_object_get(object, "links"), answer) &&
           read_breaches(result, reply, json_object_get(object, "breaches"), answer);
}

static void start_again(pathyard_result *result, const char *code, const char *message,
                        const char *version)
{
    clear(result);
    snprintf(result->code, sizeof result->code, "%s", code);
    snprintf(result->message, sizeof result->message, "%s", message);
    snprintf(result->version, sizeof result->version, "%s", version);
}

bool yard_result_read(pathyard_result *result, const json_t *reply, yard_bytes text)
{
    const json_t *error = json_object_get(reply, "error");
    start_again(result, yard_text_in(error, "code"), yard_text_in(error, "message"),
                yard_text_in(reply, "version"));
    result->json = malloc(text.size + 1);
    if (!result->json)
        return false;
    *(char *)mempcpy(result->json, text.at, text.size) = '\0';
    result->bytes = text.size;
    const json_t *list = json_object_get(reply, "results");
    size_t count = json_array_size(list);
    if (count > 0 && !(result->answers = allocate(result, count, sizeof *result->answers)))
        return false;
    result->count = count;
    for (size_t i = 0; i < count; i++)
        if (!read_answer(result, reply, json_array_get(list, i), &result->answers[i]))
            return false;
    const yard_status status = yard_march_read(reply, &result->march, &result->bytes);
    if (status == YARD_ERR_INVALID)
        yard_result_fail(result, "bad_reply", "the reply does not describe a whole march");
    return status != YARD_ERR_NOMEM;
}

void yard_result_fail(pathyard_result *result, const char *code, const char *message)
{
    start_again(result, code, message, "");
    char id[YARD_ID_TEXT_SIZE];
    snprintf(id, sizeof id, "%" PRIu64, result->id);
    json_auto_t *reply = json_pack("{ss ss s{ss ss}}", "id", id, "status", "error", "error", "code",
                                   code, "message", message);
    /* Not json_dumps: the program may have given jansson another allocator. */
    char text[4 * sizeof result->message];
    size_t size = reply ? json_dumpb(reply, text, sizeof text, JSON_COMPACT) : 0;
    result->json = size > 0 && size <= sizeof text ? strndup(text, size) : NULL;
}

uint64_t pathyard_result_id(const pathyard_result *result)
{
    return result->id;
}

void *pathyard_result_user(const pathyard_result *result)
{
    return result->user;
}

const char *pathyard_result_error(const pathyard_result *result)
{
    return result->code[0] ? result->code : NULL;
}

const char *pathyard_result_message(const pathyard_result *result)
{
    return result->message;
}

const char *pathyard_result_version(const pathyard_result *result)
{
    return result->version;
}

const char *pathyard_result_json(const pathyard_result *result)
{
    return result->json ? result->json : "{\"status\":\"error\"}";
}

yard_bytes yard_result_bytes(const pathyard_result *result)
{
    return (yard_bytes){result->json, result->bytes};
}

bool yard_result_is_disconnected(const pathyard_result *result)
{
    return strcmp(result->code, YARD_DISCONNECTED) == 0;
}

size_t pathyard_result_count(const pathyard_result *result)
{
    return result->count;
}

const pathyard_answer *pathyard_result_answer(const pathyard_result *result, size_t index)
{
    return index < result->count ? &result->answers[index] : NULL;
}

double pathyard_result_march_seconds(const pathyard_result *result)
{
    return yard_march_seconds(result->march);
}

pathyard_point pathyard_result_march_facing(const pathyard_result *result)
{
    const yard_point facing = result->march ? result->march->formation.facing : (yard_point){0, 0};
    return (pathyard_point){facing.x, facing.y};
}

pathyard_point pathyard_result_march_position(const pathyard_result *result, size_t unit,
                                              double seconds)
{
    return yard_march_position(result->march, unit, seconds);
}

int32_t pathyard_result_march_floor(const pathyard_result *result, size_t unit, double seconds)
{
    return yard_march_floor(result->march, unit, seconds);
}

pathyard_point_3d pathyard_result_march_position_3d(const pathyard_result *result, size_t unit,
                                                    double seconds)
{
    return yard_march_position_3d(result->march, unit, seconds);
}

double pathyard_result_march_lead(const pathyard_result *result, double seconds, double time_step,
                                  pathyard_agent *agents)
{
    return yard_march_lead(result->march, seconds, time_step, agents);
}

void pathyard_result_free(pathyard_result *result)
{
    if (result)
        clear(result);
    free(result);
}
