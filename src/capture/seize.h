/* Attaching with ptrace, and its traps. */
#pragma once

#include <signal.h>
#include <sys/types.h>

#include "base/error.h"
#include "process/raw.h"

/** What a stop of PTRACE_SYSCALL gives for its signal. */
enum { SYSTEM_CALL_STOP = SIGTRAP | 0x80 };

/** Tries whether this process may trace another, without touching it. */
MUST_USE struct error *seize_check(pid_t pid);

/**
 * Attaches, and asks the thread to stop; false with errno if that fails. Where its process has
 * other threads, the attempt may end with EINTR. A thread that was in exec has the id of its
 * process afterwards, and so has `task`.
 */
bool seize_and_interrupt(struct task_ids *task, bool has_siblings);

/** Whether the program that a thread has just loaded is set to run with other privileges. */
bool seize_costs_privilege(pid_t tid);
/** For the stop after exec: if being traced cost the program a privilege, it is run again. */
void seize_restore_privilege(pid_t tid);
