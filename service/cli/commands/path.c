/* `path` and `reach`. */
#include <string.h>

#include "service/cli/question.h"
#include "service/cli/scene_path.h"
#include "workers/jobs/op.h"

static void print_result(const json_t *result)
{
    const json_t *cost = json_object_get(result, "cost");
    const json_t *points = json_object_get(result, "path");
    const json_t *reachable = json_object_get(result, "reachable");
    if (reachable)
        printf("%s", json_is_true(reachable) ? "reachable" : "unreachable");
    else
        printf("%s", json_string_value(json_object_get(result, "status")));
    if (cost)
        printf(", cost %.15g", json_number_value(cost));
    if (json_object_get(result, "goal"))
        printf(", goal %lld", json_integer_value(json_object_get(result, "goal")));
    for (size_t i = 0; i < json_array_size(points); i++) {
        const json_t *point = json_array_get(points, i);
        for (size_t axis = 0; axis < json_array_size(point); axis++)
            printf("%c%.15g",
                   axis ? ','
                   : i  ? ' '
                        : '\n',
                   json_number_value(json_array_get(point, axis)));
    }
    const json_t *links = json_object_get(result, "links");
    for (size_t i = 0; i < json_array_size(links); i++)
        printf("%s%s", i ? ", " : "\nby ",
               json_string_value(json_object_get(json_array_get(links, i), "name")));
    putchar('\n');
}

static bool has_flag_value(const yard_call *call, const char *flag, const char *value)
{
    const char *given = yard_call_option(call, flag);
    return given && strcmp(given, value) == 0;
}

static yard_path_form form_of(const yard_question *question)
{
    const bool is_in_world = yard_question_is_in_world(question);
    const bool is_smooth = yard_call_option(question->call, "output")
                               ? has_flag_value(question->call, "output", "smooth")
                               : is_in_world;
    return (yard_path_form){!is_smooth && !has_flag_value(question->call, "mode", "any_angle"),
                            is_in_world};
}

static bool show(yard_question *question)
{
    const json_t *results = json_object_get(question->reply, "results");
    for (size_t i = 0; !yard_call_option(question->call, "json") && i < json_array_size(results);
         i++)
        print_result(json_array_get(results, i));
    if (!yard_call_draws(question->call))
        return true;
    const yard_path_form form = form_of(question);
    yard_view view = yard_question_view(question);
    view.shows_places = form.has_cells && !form.is_in_world;
    yard_scene scene;
    bool ok = yard_scene_fetch(&scene, view);
    for (size_t i = 0; ok && i < json_array_size(results); i++)
        ok = yard_scene_add_path(&scene, json_array_get(results, i), form);
    ok = ok && yard_call_draw(question->call, &scene);
    yard_scene_clear(&scene);
    return ok;
}

/* Makes the job's one query into one for each --variation. */
static void spread_seeds(json_t *job)
{
    json_t *seeds = json_object_get(job, "variation");
    json_t *queries = json_object_get(job, "queries");
    for (size_t i = 0; i < json_array_size(seeds); i++) {
        if (i > 0)
            json_array_append_new(queries, json_copy(json_array_get(queries, 0)));
        json_object_set(json_array_get(queries, i), "variation", json_array_get(seeds, i));
    }
    json_object_del(job, "variation");
}

static json_t *pair_job(const yard_question *question)
{
    const yard_call *call = question->call;
    const yard_op *op = call->command == &yard_command_path ? &yard_op_path : &yard_op_reach;
    bool has_goal = yard_question_has_goal_flag(question);
    if (has_goal ? question->cell_count != 1
                 : question->cell_count < 2 || (op == &yard_op_reach && question->cell_count > 2)) {
        yard_call_misuse(call, "expected a world or --map FILE, and %s",
                         has_goal ? "one cell with --to-area or --away-from" : "two cells");
        return NULL;
    }
    if (!yard_check_drawing_flags(call))
        return NULL;
    json_t *from = yard_question_cell(question, question->cells[0]);
    json_t *query = from ? yard_question_goal(question, 1) : NULL;
    json_object_set_new(query, "from", from);
    json_t *job = yard_question_job(question, &op->options, query);
    spread_seeds(job);
    return job;
}

static void list_path_flags(yard_option_list *list)
{
    yard_question_list_flags(&yard_op_path.options, list);
}

static void list_reach_flags(yard_option_list *list)
{
    yard_question_list_flags(&yard_op_reach.options, list);
}

static int ask(yard_call *call)
{
    return yard_question_run(call, pair_job, show);
}

const yard_command yard_command_path = {
    .name = "path",
    .usage = "(WORLD | --map FILE) X,Y[,Z] (X,Y[,Z]... | --to-area AREA) [FLAGS]",
    .summary = "Find a path to the best of some goals.",
    .min_words = 1,
    .max_words = SIZE_MAX,
    .list_first_options = list_path_flags,
    .options = (const yard_option[]){YARD_DRAWING_OPTIONS("path"), YARD_QUESTION_OPTIONS, {0}},
    .setting_flags = YARD_CLIENT_FLAGS,
    .run = ask,
};

const yard_command yard_command_reach = {
    .name = "reach",
    .usage = "(WORLD | --map FILE) X,Y[,Z] X,Y[,Z] [FLAGS]",
    .summary = "Say whether a path joins two cells or positions.",
    .min_words = 2,
    .max_words = 3,
    .list_first_options = list_reach_flags,
    .options = (const yard_option[]){YARD_QUESTION_OPTIONS, {0}},
    .setting_flags = YARD_CLIENT_FLAGS,
    .run = ask,
};
