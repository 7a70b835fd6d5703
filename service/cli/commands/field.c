#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "maps/query/field/types.h"
#include "sdk/client/json_read.h"
#include "service/cli/picture.h"
#include "service/cli/question.h"
#include "workers/jobs/op.h"

/* A field as it is stored for each floor of a scene, and the terrain under it. */
typedef struct {
    yard_field_format format;
    char *bytes;
    double cell_size; /* in the units of its costs */
    yard_scene scene;
} fetched_field;

static json_t *field_job(const yard_question *question)
{
    const yard_call *call = question->call;
    const char *misuse = NULL;
    if ((question->cell_count == 0) != yard_question_has_goal_flag(question))
        misuse = "expected a world or --map FILE, and at least one goal or else --to-area or "
                 "--away-from";
    else if (yard_call_option(call, "at") && yard_call_draws(call))
        misuse = "--at stores no field to draw";
    else if (yard_call_option(call, "at") && question->floor != YARD_ALL_FLOORS)
        misuse = "--floor is that of a stored field; give each --at as X,Y,FLOOR";
    if (misuse) {
        yard_call_misuse(call, "%s", misuse);
        return NULL;
    }
    return yard_question_job(question, &yard_op_field.options, yard_question_goal(question, 0));
}

static void list_field_flags(yard_option_list *list)
{
    yard_question_list_flags(&yard_op_field.options, list);
}

/* A cell's value is its cost, or its direction as a fraction of a full turn, or one of these. */
enum { AT_GOAL = -1, NO_WAY = -2, TAKE_LINK = -3 };

static double value_at(const fetched_field *field, size_t cell)
{
    const uint8_t *bytes = (const uint8_t *)field->bytes;
    if (field->format == YARD_FIELD_COST) {
        float cost = yard_stored_cost(bytes + cell * sizeof(float));
        return isinf(cost) ? NO_WAY : cost == 0 ? AT_GOAL : (double)cost;
    }
    int ways = field->format == YARD_FIELD_HEADING ? YARD_HEADINGS : YARD_DIRECTIONS;
    if (bytes[cell] == (ways == YARD_HEADINGS ? YARD_HEADING_TAKE_LINK : YARD_DIRECTION_TAKE_LINK))
        return TAKE_LINK;
    if (bytes[cell] >= ways)
        return bytes[cell] == YARD_FIELD_NO_WAY ? NO_WAY : AT_GOAL;
    return (double)bytes[cell] / ways;
}

static double greatest_value(const fetched_field *field)
{
    double greatest = field->cell_size;
    for (size_t i = 0; i < yard_scene_cells(&field->scene); i++)
        greatest = fmax(greatest, value_at(field, i));
    return greatest;
}

static void print_summary(const yard_question *question, const fetched_field *field, int32_t floor,
                          const json_t *result)
{
    const yard_scene *scene = &field->scene;
    const size_t cells = yard_rect_area(scene->area);
    size_t with_a_way = 0;
    for (size_t i = 0; i < cells; i++)
        with_a_way += value_at(field, (size_t)(floor - scene->first_floor) * cells + i) != NO_WAY;
    if (scene->world_floors > 1)
        printf("floor %d: ", floor);
    printf("%d x %d cells, of which %zu have a way\n", scene->area.width, scene->area.height,
           with_a_way);
    if (question->session.client)
        printf("stored for %lld ms at %s\n", json_integer_value(json_object_get(result, "ttl_ms")),
               yard_text_in(result, "key"));
}

/* Takes over `bytes`, which were stored for that floor. */
static bool keep_floor(fetched_field *field, int32_t floor, char *bytes, size_t size)
{
    const size_t wanted = yard_rect_area(field->scene.area) * yard_field_cell_bytes(field->format);
    const bool ok =
        bytes && (size == wanted || !yard_complain("the stored field has the wrong size"));
    if (ok)
        memcpy(field->bytes + (size_t)(floor - field->scene.first_floor) * size, bytes, size);
    free(bytes);
    return ok;
}

/* The question's own job stored the first floor. The same job stores each of the others. */
static bool fetch_floor(yard_question *question, fetched_field *field, int32_t floor)
{
    json_t *job = json_copy(question->job);
    json_object_set_new(job, "floor", json_integer(floor));
    json_auto_t *reply = yard_scene_ask(&field->scene, job);
    const json_t *result = json_array_get(json_object_get(reply, "results"), 0);
    size_t size = 0;
    char *bytes =
        reply ? yard_session_get(&question->session, yard_text_in(result, "key"), &size) : NULL;
    const bool ok = keep_floor(field, floor, bytes, size);
    if (ok && !yard_call_option(question->call, "json"))
        print_summary(question, field, floor, result);
    return ok;
}

static bool fetch(yard_question *question, fetched_field *field, const yard_rect *region)
{
    const char *format = yard_call_option(question->call, "format");
    if (format && strcmp(format, "direction") != 0)
        field->format = strcmp(format, "cost") == 0 ? YARD_FIELD_COST : YARD_FIELD_HEADING;
    field->cell_size = yard_frame_in(question->result).cell_size;
    size_t size = 0;
    char *bytes =
        yard_session_get(&question->session, yard_text_in(question->result, "key"), &size);
    yard_view view = yard_question_view(question);
    view.region = region;
    view.shows_places = true;
    const yard_scene *scene = &field->scene;
    if (bytes && yard_scene_fetch(&field->scene, view)) {
        field->bytes = malloc(yard_scene_cells(scene) * yard_field_cell_bytes(field->format));
        if (!field->bytes)
            yard_complain("no memory for the field");
    }
    if (!field->bytes) {
        free(bytes);
        return false;
    }
    bool ok = keep_floor(field, scene->first_floor, bytes, size);
    if (ok && !yard_call_option(question->call, "json"))
        print_summary(question, field, scene->first_floor, question->result);
    for (int32_t i = 1; ok && i < scene->floor_count; i++)
        ok = fetch_floor(question, field, scene->first_floor + i);
    return ok;
}

/* A way is shown by its hue, and a cost by a hue that goes round twice over the field. */
static bool write_picture(const char *path, fetched_field *field)
{
    yard_colour *colours = calloc(yard_scene_cells(&field->scene) + 1, sizeof *colours);
    if (!colours)
        return !yard_complain("no memory for the picture");
    double turns = field->format == YARD_FIELD_COST ? 2 / greatest_value(field) : 1;
    for (size_t i = 0; i < yard_scene_cells(&field->scene); i++) {
        double value = value_at(field, i);
        colours[i] = value < 0 ? (yard_colour){120, 120, 120} : yard_colour_of_turn(value * turns);
        field->scene.markings[i] = value == AT_GOAL ? YARD_AT_GOAL : YARD_UNMARKED;
    }
    bool ok = yard_picture_write(path, &field->scene, colours);
    free(colours);
    return ok;
}

/* Arrows for ways, and tenths of the greatest cost for costs. */
static void draw(const fetched_field *field)
{
    static const char *const arrows[YARD_DIRECTIONS] = {"→", "↘", "↓", "↙", "←", "↖", "↑", "↗"};
    double greatest = greatest_value(field);
    for (size_t i = 0; i < yard_scene_cells(&field->scene); i++) {
        double value = value_at(field, i);
        yard_scene_begin_cell(&field->scene, i, stdout);
        if (value < 0)
            putchar(value == AT_GOAL        ? 'G'
                    : value == TAKE_LINK    ? 'L'
                    : field->scene.costs[i] ? ' '
                                            : '#');
        else if (field->format == YARD_FIELD_COST)
            putchar('0' + (int)(9.99 * value / greatest));
        else
            fputs(arrows[lround(value * YARD_DIRECTIONS) % YARD_DIRECTIONS], stdout);
        yard_scene_end_cell(&field->scene, i, stdout);
    }
}

static bool show_stored(yard_question *question)
{
    const char *png = yard_call_option(question->call, "png");
    fetched_field field = {0};
    const yard_rect region = yard_region_in(question->result);
    bool ok = fetch(question, &field, &region);
    if (ok && yard_call_option(question->call, "draw"))
        draw(&field);
    ok = ok && (!png || write_picture(png, &field));
    free(field.bytes);
    yard_scene_clear(&field.scene);
    return ok;
}

static bool show(yard_question *question)
{
    bool as_json = yard_call_option(question->call, "json");
    const json_t *values = json_object_get(question->result, "values");
    if (json_object_get(question->result, "key"))
        return (as_json && !yard_call_draws(question->call)) || show_stored(question);
    if (!as_json && values)
        yard_print_json(values);
    else if (!as_json)
        puts(json_string_value(json_object_get(question->result, "status")));
    return true;
}

static int field(yard_call *call)
{
    return yard_question_run(call, field_job, show);
}

const yard_command yard_command_field = {
    .name = "field",
    .usage = "(WORLD | --map FILE) (X,Y[,Z]... | --to-area AREA) [FLAGS]",
    .summary = "Make the flow field towards the nearest of some goals.",
    .min_words = 0,
    .max_words = SIZE_MAX,
    .list_first_options = list_field_flags,
    .options = (const yard_option[]){{"draw", NULL, "draw the field in the terminal"},
                                     {"png", "FILE", "draw the field as a picture"},
                                     YARD_QUESTION_OPTIONS,
                                     {0}},
    .setting_flags = YARD_CLIENT_FLAGS,
    .run = field,
};
