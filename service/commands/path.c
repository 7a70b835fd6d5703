/* `path` and `reach`. */
#include "service/picture.h"
#include "service/question.h"

/* A job of one query, or NULL after complaining. */
static json_t *pair_job(const yard_question *question, const char *op)
{
    const yard_call *call = question->call;
    if (question->cell_count != 2) {
        yard_call_misuse(call, "expected a world or --map FILE, and two cells");
        return NULL;
    }
    json_t *from = yard_question_numbers(question, question->cells[0], 2);
    json_t *to = from ? yard_question_numbers(question, question->cells[1], 2) : NULL;
    return json_pack("{s:s,s:s*,s:s*,s:[{s:o,s:o}]}", "op", op, "mode",
                     yard_call_option(call, "mode"), "output", yard_call_option(call, "output"),
                     "queries", "from", from, "to", to);
}

static void print_path(const json_t *result)
{
    const json_t *cost = json_object_get(result, "cost");
    const json_t *points = json_object_get(result, "path");
    printf("%s", json_string_value(json_object_get(result, "status")));
    if (cost)
        printf(", cost %.15g", json_number_value(cost));
    for (size_t i = 0; i < json_array_size(points); i++) {
        yard_cell point = yard_cell_from_json(json_array_get(points, i));
        printf("%c%d,%d", i ? ' ' : '\n', point.x, point.y);
    }
    putchar('\n');
}

static bool draw_path(yard_question *question)
{
    const char *png = yard_call_option(question->call, "png");
    bool in_terminal = yard_call_option(question->call, "draw");
    if (!png && !in_terminal)
        return true;
    yard_scene scene;
    bool ok = yard_scene_fetch(&scene, &question->session, question->reply, NULL);
    if (ok)
        yard_scene_mark_path(&scene, json_object_get(question->result, "path"));
    if (ok && in_terminal)
        yard_scene_print(&scene, stdout);
    ok = ok && (!png || yard_picture_write(png, &scene, NULL));
    yard_scene_clear(&scene);
    return ok;
}

static int path(yard_call *call)
{
    yard_question question;
    yard_question_begin(&question, call);
    json_t *job = pair_job(&question, "path");
    if (!job)
        return YARD_EXIT_USAGE;
    bool ok = yard_question_ask(&question, job);
    if (ok && yard_call_option(call, "json"))
        yard_print_json(question.reply);
    else if (ok)
        print_path(question.result);
    return yard_question_end(&question, ok && draw_path(&question));
}

const yard_command yard_command_path = {
    .name = "path",
    .usage = "(WORLD | --map FILE) X,Y X,Y [FLAGS]",
    .summary = "Find a path between two cells.",
    .least_words = 2,
    .most_words = 3,
    .options = (const yard_option[]){{"mode", "MODE", "fast or exact [fast]"},
                                     {"output", "OUTPUT", "waypoints, cells or cost [waypoints]"},
                                     {"draw", NULL, "draw the path in the terminal"},
                                     {"png", "FILE", "draw the path as a picture"},
                                     YARD_QUESTION_OPTIONS,
                                     {0}},
    .setting_flags = YARD_CLIENT_FLAGS,
    .run = path,
};

static int reach(yard_call *call)
{
    yard_question question;
    yard_question_begin(&question, call);
    json_t *job = pair_job(&question, "reach");
    if (!job)
        return YARD_EXIT_USAGE;
    bool ok = yard_question_ask(&question, job);
    const json_t *reachable = json_object_get(question.result, "reachable");
    if (ok && yard_call_option(call, "json"))
        yard_print_json(question.reply);
    else if (ok && reachable)
        puts(json_is_true(reachable) ? "reachable" : "unreachable");
    else if (ok)
        print_path(question.result);
    return yard_question_end(&question, ok);
}

const yard_command yard_command_reach = {
    .name = "reach",
    .usage = "(WORLD | --map FILE) X,Y X,Y [FLAGS]",
    .summary = "Say whether a path joins two cells.",
    .least_words = 2,
    .most_words = 3,
    .options = (const yard_option[]){YARD_QUESTION_OPTIONS, {0}},
    .setting_flags = YARD_CLIENT_FLAGS,
    .run = reach,
};
