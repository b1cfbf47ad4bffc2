/*
 * Counts the command's calls. It traces every thread and process of the command with ptrace, and
 * patches each binary in memory as it is loaded. All of it runs on the recorder's main thread.
 */
#pragma once

#include "capture/session.h"

/** Sets session->calls. The command's process must not have run exec yet. */
MUST_USE struct error *calls_start(struct session *session);
/** Takes each result of waitpid. It resumes the threads that it traces. */
void calls_take_report(struct call_counter *counter, pid_t tid, int status);
/**
 * Puts the counts in the profile, once it has all its samples. Threads are let go when they next
 * stop; `promptly` makes them stop, so their reports must still be passed on.
 */
void calls_finish(struct call_counter *counter, bool promptly);
/** Accepts NULL. */
void calls_destroy(struct call_counter *counter);
