/* One job, from its entry to its reply: read, prepare, run each slice, conclude. Slices may run on
 * many threads at once. After a failure the later steps do nothing, and the reply is the error. */
#pragma once
#include "workers/jobs/op.h"

void yard_job_init(yard_job *job, yard_job_site *site, const yard_entry *entry);

/* Sets the op and the deadline without parsing the body, which can be a tenth of a job's work. They
 * are right if the job is valid. False if no deadline was found. */
bool yard_job_peek(yard_job *job);

/* Parses the body and finds the world. If that leaves `awaits_edits` set, call it again once
 * yard_job_must_await_edits is false or the job is over, before any later step. */
void yard_job_read(yard_job *job);
bool yard_job_must_await_edits(const yard_job *job);

/* After reading: the world's structures that it needs, or that it derives its own from. False if it
 * needs none. */
bool yard_job_builds_on(const yard_job *job, yard_nav_spec *spec);

/* After reading: true if all the rest will take no longer than handing it to another thread. */
bool yard_job_is_quick(const yard_job *job);

/* After reading: applies the job's own changes. True if it then needs navigation data, which the
 * caller may open as `nav`, by its `spec`, before preparing it. */
bool yard_job_wants_nav(yard_job *job);

/* Builds what the slices share, and sets `slice_count`, which may be 0. */
void yard_job_prepare(yard_job *job, yard_searcher *searcher);

void yard_job_run_slice(yard_job *job, size_t slice, yard_searcher *searcher);

/* Sets `reply`, and lets go of everything else. If memory ran out even for an error, the reply
 * says so in `out_of_memory`. */
void yard_job_conclude(yard_job *job);

/* Makes a concluded job ready to be read again. It keeps its op and its deadline meanwhile. */
void yard_job_rewind(yard_job *job);

/* The three steps after reading, on this thread. */
void yard_job_complete(yard_job *job, yard_searcher *searcher);

/* The parts of reading and preparing that need no JSON, for a caller that has set the job's op,
 * request and world itself. The first finds the profile and plans the work. The second opens the
 * navigation data, unless the caller has set it, and runs the op's `prepare`. False if the job has
 * failed. */
bool yard_job_begin(yard_job *job, const char *profile_name);
bool yard_job_open(yard_job *job, yard_searcher *searcher);

/* Operations are numbered from 0, for metrics; the last number is for a job that names none. */
enum { YARD_OP_NUMBERS = 17 };
size_t yard_job_op_number(const yard_job *job);
const char *yard_op_name(size_t number);

/* The ops' tables, as a yard_table_list. */
const yard_option_table *yard_job_table(size_t number);
