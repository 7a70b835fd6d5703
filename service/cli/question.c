#include "service/cli/question.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

bool yard_question_is_in_world(const yard_question *question)
{
    const char *coordinates = yard_call_option(question->call, "coordinates");
    return coordinates && strcmp(coordinates, "world") == 0;
}

/* NULL if the text does not start with one. */
static json_t *number_at(const char *text, bool has_fraction, char **end)
{
    errno = 0;
    json_t *number =
        has_fraction ? json_real(strtod(text, end)) : json_integer(strtoll(text, end, 10));
    if (*end > text && !errno)
        return number;
    json_decref(number);
    return NULL;
}

/* NULL, after complaining, unless it has from `fewest` to `most` numbers. */
static json_t *numbers_in(const yard_question *question, const char *text, size_t fewest,
                          size_t most, const char *form)
{
    json_t *numbers = json_array();
    const bool is_in_world = yard_question_is_in_world(question);
    const char *next = text;
    char *end;
    bool ok;
    do {
        ok = json_array_append_new(numbers, number_at(next, is_in_world, &end)) == 0;
        next = end + 1;
    } while (ok && *end == ',' && json_array_size(numbers) < most);
    if (ok && !*end && json_array_size(numbers) >= fewest)
        return numbers;
    yard_call_misuse(question->call, "expected %s, not \"%s\"%s", form, text,
                     !is_in_world && *end == '.' ? "; fractions need --coordinates world" : "");
    json_decref(numbers);
    return NULL;
}

json_t *yard_question_cell(const yard_question *question, const char *text)
{
    json_t *cell =
        numbers_in(question, text, 2, 3,
                   yard_question_is_in_world(question) ? "a position as X,Y or X,Y,FLOOR or X,Y,Z"
                                                       : "a cell as X,Y or X,Y,FLOOR");
    /* A floor is an integer in any coordinates. */
    const double third = json_real_value(json_array_get(cell, 2));
    if (json_is_real(json_array_get(cell, 2)) && third == floor(third) && fabs(third) < INT32_MAX)
        json_array_set_new(cell, 2, json_integer((json_int_t)third));
    return cell;
}

static const yard_option_table *query_table(const yard_option_table *op)
{
    return yard_table_row(op, "queries")->items;
}

static bool is_repeated(const yard_option_row *row)
{
    return row->type == YARD_OPTION_CELLS || row->type == YARD_OPTION_NUMBERS ||
           row->type == YARD_OPTION_SEED;
}

enum { NAME_SIZE = sizeof((yard_flag_help *)0)->name };

static void copy_name(char copy[NAME_SIZE], const char *name, char from, char to)
{
    snprintf(copy, NAME_SIZE, "%s", name);
    for (char *at = copy; (at = strchr(at, from));)
        *at = to;
}

static void list_flag(const yard_option_row *row, yard_option_list *list)
{
    char *summary = list->summaries[list->count];
    size_t size = sizeof *list->summaries;
    yard_flag_help *flag = &list->items[list->count++];
    *flag = (yard_flag_help){.argument = row->argument, .summary = summary};
    if (!row->argument && row->type != YARD_OPTION_FLAG)
        flag->argument = "VALUE";
    if (row->type == YARD_OPTION_CELL || row->type == YARD_OPTION_CELLS)
        flag->argument = "X,Y[,Z]";
    copy_name(flag->name, row->name, '_', '-');
    if (row->choices) {
        yard_bytes word = yard_word_at(row->choices, (size_t)row->default_value);
        snprintf(summary, size, "%s, one of: %s [%.*s]", row->help, row->choices, (int)word.size,
                 word.at);
    } else if (row->default_value != 0) {
        snprintf(summary, size, "%s [%g]", row->help, row->default_value);
    } else {
        snprintf(summary, size, "%s%s", row->help, is_repeated(row) ? "; may be repeated" : "");
    }
}

bool yard_question_has_goal_flag(const yard_question *question)
{
    return yard_call_option(question->call, "to-area") ||
           yard_call_option(question->call, "away-from");
}

json_t *yard_question_goal(const yard_question *question, size_t first)
{
    size_t count = question->cell_count - first;
    if (count == 0)
        return json_object();
    if (count == 1 && !yard_call_option(question->call, "bias"))
        return json_pack("{s:o}", "to", yard_question_cell(question, question->cells[first]));
    json_t *cells = json_array();
    for (size_t i = first; i < question->cell_count; i++) {
        if (json_array_append_new(cells, yard_question_cell(question, question->cells[i]))) {
            json_decref(cells);
            return NULL;
        }
    }
    return json_pack("{s:o}", "to_any", cells);
}

void yard_question_list_flags(const yard_option_table *op, yard_option_list *list)
{
    list_flag(yard_table_row(op->base, "coordinates"), list);
    for (size_t i = 0; i < op->row_count; i++)
        if (!op->rows[i].items)
            list_flag(&op->rows[i], list);
    for (size_t i = 0; i < query_table(op)->row_count; i++)
        if (query_table(op)->rows[i].argument || query_table(op)->rows[i].type == YARD_OPTION_FLAG)
            list_flag(&query_table(op)->rows[i], list);
}

/* NULL after complaining. Ranges are left to whoever answers the job. */
static json_t *value_of(const yard_question *question, const yard_option_row *row,
                        const yard_flag *flag)
{
    char *end;
    errno = 0;
    switch (row->type) {
    case YARD_OPTION_FLAG:
        return json_true();
    case YARD_OPTION_CELL:
    case YARD_OPTION_CELLS:
        return yard_question_cell(question, flag->value);
    case YARD_OPTION_RECT:
        return numbers_in(question, flag->value, 4, 4, "X,Y,WIDTH,HEIGHT");
    case YARD_OPTION_INTEGER:
    case YARD_OPTION_SEED: {
        long long number = strtoll(flag->value, &end, 10);
        if (end > flag->value && !*end && !errno)
            return json_integer(number);
        yard_call_misuse(question->call, "--%s: expected a whole number", flag->name);
        return NULL;
    }
    case YARD_OPTION_NUMBER:
    case YARD_OPTION_NUMBERS:
    case YARD_OPTION_BUDGET: {
        double number = strtod(flag->value, &end);
        if (end > flag->value && !*end && isfinite(number))
            return json_real(number);
        yard_call_misuse(question->call, "--%s: expected a number", flag->name);
        return NULL;
    }
    default: {
        json_t *text = json_string(flag->value);
        if (!text)
            yard_call_misuse(question->call, "--%s: expected UTF-8 text", flag->name);
        return text;
    }
    }
}

static bool pass_flag(const yard_question *question, const yard_option_table *op,
                      const yard_flag *flag, json_t *job, json_t *query)
{
    char name[NAME_SIZE];
    copy_name(name, flag->name, '-', '_');
    const yard_option_row *own = yard_table_row(op, name);
    const yard_option_row *row = own ? own : yard_table_row(query_table(op), name);
    if (!row)
        return true;
    json_t *object = own ? job : query;
    json_t *value = value_of(question, row, flag);
    if (!is_repeated(row))
        return json_object_set_new(object, name, value) == 0;
    if (!json_object_get(object, name))
        json_object_set_new(object, name, json_array());
    return json_array_append_new(json_object_get(object, name), value) == 0;
}

json_t *yard_question_job(const yard_question *question, const yard_option_table *op, json_t *query)
{
    const yard_sources *sources = &question->call->sources;
    json_t *job = json_pack("{s:s,s:[o]}", "op", op->name, "queries", query);
    for (size_t i = 0; job && i < sources->flag_count; i++) {
        if (!pass_flag(question, op, &sources->flags[i], job, query)) {
            json_decref(job);
            return NULL;
        }
    }
    return job;
}

/* Takes over `body`. */
static bool ask(yard_question *question, json_t *body)
{
    json_object_set_new(body, "world", json_string(question->world));
    const char *profile = yard_call_option(question->call, "profile");
    if (profile)
        json_object_set_new(body, "profile", json_string(profile));
    const char *coordinates = yard_call_option(question->call, "coordinates");
    if (coordinates)
        json_object_set_new(body, "coordinates", json_string(coordinates));
    question->reply = yard_session_ask(&question->session, YARD_STREAM_JOBS, body, (yard_bytes){0});
    question->result = json_array_get(json_object_get(question->reply, "results"), 0);
    if (question->reply && yard_call_option(question->call, "json"))
        yard_print_json(question->reply);
    return question->reply != NULL;
}

yard_view yard_question_view(yard_question *question)
{
    yard_view view = yard_view_of(&question->session, question->reply);
    view.profile = yard_call_option(question->call, "profile");
    view.floor = question->floor;
    return view;
}

int yard_question_run(const yard_call *call, json_t *(*make_job)(const yard_question *),
                      bool (*show)(yard_question *))
{
    const char *map = yard_call_option(call, "map");
    size_t world_words = map ? 0 : 1;
    if (call->word_count < world_words) {
        yard_call_misuse(call, "expected a world or --map FILE");
        return YARD_EXIT_USAGE;
    }
    yard_question question = {call, map ? "map" : call->words[0], call->words + world_words,
                              .cell_count = call->word_count - world_words};
    json_t *job = question.job =
        yard_call_floor(call, &question.floor) ? make_job(&question) : NULL;
    int status = YARD_EXIT_USAGE;
    if (job && yard_check_map_flags(call, map)) {
        bool is_open = map ? yard_session_open_map(&question.session, call, question.world)
                           : yard_session_connect_all(&question.session, call);
        question.session.partition = yard_session_partition_of(&question.session, question.world);
        status = is_open && ask(&question, json_incref(job)) && show(&question) ? YARD_EXIT_OK
                                                                                : YARD_EXIT_FAILED;
        yard_session_close(&question.session);
    }
    json_decref(job);
    json_decref(question.reply);
    return status;
}
