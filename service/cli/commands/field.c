#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "maps/query/field/types.h"
#include "sdk/client/json_read.h"
#include "service/cli/picture.h"
#include "service/cli/question.h"
#include "workers/jobs/op.h"

/* A stored field, and the terrain under it. */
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
    else if (yard_call_option(call, "at") &&
             (yard_call_option(call, "png") || yard_call_option(call, "draw")))
        misuse = "--at stores no field to draw";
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

static bool fetch(yard_question *question, fetched_field *field)
{
    const char *format = yard_call_option(question->call, "format");
    if (format && strcmp(format, "direction") != 0)
        field->format = strcmp(format, "cost") == 0 ? YARD_FIELD_COST : YARD_FIELD_HEADING;
    size_t size;
    field->bytes = yard_session_get(
        &question->session, json_string_value(json_object_get(question->result, "key")), &size);
    field->cell_size = yard_frame_in(question->result).cell_size;
    yard_rect region = yard_region_in(question->result);
    if (!field->bytes || !yard_question_fetch_scene(question, &field->scene, &region))
        return false;
    if (size != yard_rect_area(field->scene.area) * yard_field_cell_bytes(field->format))
        return !yard_complain("the stored field has the wrong size");
    return true;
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
    for (size_t i = 0; i < yard_rect_area(field->scene.area); i++)
        greatest = fmax(greatest, value_at(field, i));
    return greatest;
}

/* A way is shown by its hue, and a cost by a hue that goes round twice over the field. */
static bool write_picture(const char *path, fetched_field *field)
{
    yard_colour *colours = calloc(yard_rect_area(field->scene.area) + 1, sizeof *colours);
    if (!colours)
        return !yard_complain("no memory for the picture");
    double turns = field->format == YARD_FIELD_COST ? 2 / greatest_value(field) : 1;
    for (size_t i = 0; i < yard_rect_area(field->scene.area); i++) {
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
    for (size_t i = 0; i < yard_rect_area(field->scene.area); i++) {
        double value = value_at(field, i);
        if (value < 0)
            putchar(value == AT_GOAL        ? 'G'
                    : value == TAKE_LINK    ? 'L'
                    : field->scene.costs[i] ? ' '
                                            : '#');
        else if (field->format == YARD_FIELD_COST)
            putchar('0' + (int)(9.99 * value / greatest));
        else
            fputs(arrows[lround(value * YARD_DIRECTIONS) % YARD_DIRECTIONS], stdout);
        if ((i + 1) % (size_t)field->scene.area.width == 0)
            putchar('\n');
    }
}

static bool show_stored(yard_question *question, bool with_summary)
{
    const char *png = yard_call_option(question->call, "png");
    fetched_field field = {0};
    bool ok = fetch(question, &field);
    size_t with_a_way = 0;
    for (size_t i = 0; ok && i < yard_rect_area(field.scene.area); i++)
        with_a_way += value_at(&field, i) != NO_WAY;
    if (ok && with_summary)
        printf("%d x %d cells, of which %zu have a way\n", field.scene.area.width,
               field.scene.area.height, with_a_way);
    if (ok && with_summary && question->session.client)
        printf("stored for %lld ms at %s\n",
               json_integer_value(json_object_get(question->result, "ttl_ms")),
               json_string_value(json_object_get(question->result, "key")));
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
        return show_stored(question, !as_json);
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
    .usage = "(WORLD | --map FILE) (X,Y... | --to-area AREA) [FLAGS]",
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
