/* What a plugin can ask of a target. The first runtime that can answer does so, by the best route that is open.
 *
 * An answer is borrowed, and lasts until the same question is asked again or the look ends. Without one, the error
 * gives the reason: JT_ERROR_UNSUPPORTED if this target cannot tell, JT_ERROR_SWITCHED_OFF if it would after a
 * change, and another code if reading it has failed.
 * A plugin must list each question that it asks in its `needs`. */
#pragma once

#include "core/runtime/subject.h"

/* Never fails, and need not be listed. Of a target that no runtime knows more of, it tells only the route. */
JtVitals jt_ask_vitals(JtSubject *subject);
/* The same goes for this. It is NULL unless the target is known to run a guest language, and lasts as the subject does.
 */
const JtGuest *jt_ask_guest(const JtSubject *subject);
const JtThreads *jt_ask_threads(JtSubject *subject, GError **error);
const JtCpuUse *jt_ask_cpu_use(JtSubject *subject, GError **error);
const JtMemoryUse *jt_ask_memory_use(JtSubject *subject, GError **error);
const JtCompiles *jt_ask_compiles(JtSubject *subject, GError **error);
/* Also JT_ASKS_COMPILES. It leaves out those that wait, where asking for them would pause the target. */
const JtCompiles *jt_ask_running_compiles(JtSubject *subject, GError **error);
/* Also JT_ASKS_COMPILES, of a target that has ended: those that were last seen to run, if that was after the last look.
 */
const JtCompiles *jt_ask_last_compiles(JtSubject *subject, GError **error);
const JtCodeHeaps *jt_ask_code_heaps(JtSubject *subject, GError **error);
JtMethods *jt_ask_methods(JtSubject *subject, GError **error);
const JtCompileMemory *jt_ask_compile_memory(JtSubject *subject, GError **error);
const JtJobs *jt_ask_jobs(JtSubject *subject, GError **error);
const JtSavers *jt_ask_savers(JtSubject *subject, GError **error);
const JtKnobs *jt_ask_knobs(JtSubject *subject, GError **error);
const JtFlags *jt_ask_flags(JtSubject *subject, GError **error);
const JtCrashes *jt_ask_crashes(JtSubject *subject, GError **error);

/* Both are JT_ASKS_LIMITS. */
const JtLimitList *jt_ask_limits(JtSubject *subject, GError **error);
const JtLimitLookup *jt_ask_limit_lookup(JtSubject *subject, GError **error);

/* Reads the routes that tell of a topic only when asked, and hands their events to every plugin that listens.
 * Fails if no route tells of it. The coverage is filled even then. */
bool jt_ask_events(JtSubject *subject, JtTopic topic, JtCoverage *coverage, GError **error);
/* What has been heard so far. It lasts as long as the subject. */
const JtHeard *jt_subject_heard(const JtSubject *subject);

/* The caller clears `rings`, also on failure. It fails if there is no ring, unless the target may yet have one. */
bool jt_ask_rings(JtSubject *subject, JtRingScope scope, JtRings *rings, GError **error);

/* The JtQuestions that a file can answer, so that their answers are incomplete while it has not been read whole. */
unsigned jt_subject_questions_of_files(const JtSubject *subject);
/* Whether the target has a compiler whose memory some runtime could tell of, as a program with only jobs has not. */
bool jt_subject_has_compiler(const JtSubject *subject);
