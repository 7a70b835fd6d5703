/* `info`: what a world has, and how it looks. */
#include "sdk/client/json_read.h"
#include "service/cli/question.h"

static json_t *info_job(const yard_question *question)
{
    if (question->cell_count > 0) {
        yard_call_misuse(question->call, "expected a world or --map FILE, not both");
        return NULL;
    }
    return yard_check_drawing_flags(question->call) ? json_pack("{s:s}", "op", "info") : NULL;
}

static void print_names(const json_t *info, const char *kind)
{
    enum { MOST_NAMES = 8 };
    const json_t *names = json_object_get(info, kind);
    const size_t count = json_array_size(names);
    if (count == 0)
        return;
    printf("%s:", kind);
    for (size_t i = 0; i < count && i < MOST_NAMES; i++)
        printf(" %s", json_string_value(json_array_get(names, i)));
    if (count > MOST_NAMES)
        printf(" and %zu more", count - MOST_NAMES);
    putchar('\n');
}

static void print_info(const json_t *info)
{
    static const char *const kinds[] = {"profiles", "areas", "links",
                                        "fences",   "ramps", "inactive"};
    const pathyard_cell origin = yard_cell_in(json_object_get(info, "origin"));
    const int32_t floors = yard_max(1, yard_integer_in(info, "floors"));
    const yard_frame frame = yard_frame_in(info);
    printf("%d x %d, %s grid from %d,%d, %d floor%s\n", yard_integer_in(info, "width"),
           yard_integer_in(info, "height"), yard_text_in(info, "grid"), origin.x, origin.y, floors,
           floors == 1 ? "" : "s");
    printf("cell size %.15g, offset %.15g,%.15g", frame.cell_size, frame.offset.x, frame.offset.y);
    if (json_object_get(info, "up"))
        printf(", heights with %s up", yard_text_in(info, "up"));
    putchar('\n');
    for (size_t i = 0; i < YARD_COUNT_OF(kinds); i++)
        print_names(info, kinds[i]);
}

static bool show(yard_question *question)
{
    if (!yard_call_option(question->call, "json"))
        print_info(question->reply);
    return yard_call_draw_world(question->call, yard_question_view(question));
}

static int info(yard_call *call)
{
    return yard_question_run(call, info_job, show);
}

const yard_command yard_command_info = {
    .name = "info",
    .usage = "(WORLD | --map FILE) [FLAGS]",
    .summary = "Describe a world, or draw its floors.",
    .max_words = 1,
    .options = (const yard_option[]){YARD_DRAWING_OPTIONS("world"), YARD_QUESTION_OPTIONS, {0}},
    .setting_flags = YARD_CLIENT_FLAGS,
    .run = info,
};
