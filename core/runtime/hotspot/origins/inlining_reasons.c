#include "core/runtime/hotspot/origins/inlining_reasons.h"

#include <stdbool.h>
#include <string.h>

/* These come first for C1, which has limits of its own. */
static const JtInliningReason c1_reasons[] = {
    {"recursive inlining", "-XX:C1MaxRecursiveInlineLevel",
     "The callee is already inlined into itself as often as C1's limit allows (1). Before JDK 14 the flag has no C1 in "
     "its name."},
    {"too deep", "-XX:C1MaxInlineLevel",
     "The chain of inlined calls has reached C1's limit (9). C2 decides again. Before JDK 14 the flag has no C1 in its "
     "name."},
};

/* The first that matches holds. */
static const JtInliningReason reasons[] = {
    {"hot method too big", "-XX:FreqInlineSize",
     "The call is hot, but the callee has more bytecodes than the limit (325). Move its rare paths into other "
     "methods."},
    {"already compiled into a big", "-XX:InlineSmallCode",
     "The callee's own machine code is over the limit (about 2500 bytes), so copying it is not thought to pay."},
    {"already compiled into a medium", "-XX:InlineSmallCode",
     "The call is not hot, and the callee's machine code is over a quarter of the limit."},
    {"callee is too large", "-XX:C1MaxInlineSize",
     "C1 inlines only small methods (35 bytecodes, and fewer at depth). C2 decides again, so this seldom matters."},
    {"too big", "-XX:MaxInlineSize",
     "The call is not hot, and the callee has more bytecodes than the limit for cold calls (35)."},
    {"recursive inlining", "-XX:MaxRecursiveInlineLevel",
     "The callee is already inlined into itself as often as the limit allows (1)."},
    {"too deep", "-XX:MaxInlineLevel",
     "The chain of inlined calls has reached the limit (15 from JDK 14, and 9 before)."},
    {"too much stack", "-XX:C1InlineStackLimit", "The callee has too many locals for C1 to inline. C2 decides again."},
    {"DesiredMethodLimit", "-XX:-ClipInlining",
     "The compile has already inlined 8000 bytecodes. Make the root method smaller."},
    {"NodeCountInliningCutoff", "-XX:-ClipInlining",
     "The compile's graph has passed 18000 nodes, and takes no more callees. Make the root method smaller."},
    {"virtual call", "-XX:TypeProfileMajorReceiverPercent",
     "Three or more classes receive the call and none has 90% of it, so there is no one callee."},
    {"no static binding", NULL,
     "The callee depends on the receiver's class, which the compiler cannot pin down here. C2 can with a type "
     "profile."},
    {"never executed", NULL, "The callee had not run when the caller was compiled."},
    {"not reached", NULL, "The call had not been made when the caller was compiled."},
    {"MinInliningThreshold", "-XX:MinInliningThreshold",
     "The callee had run too few times (250) when the caller was compiled."},
    {"low call site frequency", NULL, "The call is made on too few of the caller's runs to be worth inlining."},
    {"too cold", NULL, "The call is made on too few of the caller's runs to be worth inlining."},
    {"native method", NULL, "A native method has no bytecodes to inline."},
    {"abstract method", NULL, "The callee is abstract, and several classes implement it."},
    {"exception method", NULL, "The callee builds an exception, which is taken for a rare path."},
    {"Throwable", NULL, "The callee builds an exception, which is taken for a rare path."},
    {"unloaded signature", NULL,
     "A class in the callee's signature had not been loaded yet. A later compile may inline it."},
    {"not initialized", NULL, "The callee's class had not been initialised yet. A later compile may inline it."},
    {"not linked", NULL, "The callee's class had not been linked yet. A later compile may inline it."},
    {"force inline", NULL, "An annotation or a directive demands that it be inlined."},
    {"by annotation", NULL, "The JDK marks the callee as never to be inlined."},
    {"CompileCommand", "-XX:CompileCommand=dontinline", "A launch flag or a directive decides."},
    {"CompilerOracle", "-XX:CompileCommand=dontinline", "A launch flag or a directive decides."},
    {"not inlineable", NULL, "The callee cannot be inlined: it is native or abstract, or a compile of it has failed."},
    {"not compilable", NULL, "The callee cannot be compiled, as when its locks are unbalanced."},
    {"not constant", NULL, "The method handle is not a constant. Keep it in a static final field."},
    {"inlining prohibited by policy", NULL, "C1 leaves the call for C2, which needs the callee's own profile."},
    {"inline (hot)", "-XX:FreqInlineSize", "The call is hot, and the callee is small enough."},
    {"intrinsic", NULL, "The compiler has its own machine code for the callee."},
    {"accessor", NULL, "The callee only reads a field."},
};

const JtInliningReason *jt_inlining_reason(const char *reason, const char *compiler)
{
    bool c1 = compiler && strcmp(compiler, "c1") == 0;
    for (size_t i = 0; reason && c1 && i < sizeof c1_reasons / sizeof *c1_reasons; i++)
        if (strstr(reason, c1_reasons[i].words))
            return &c1_reasons[i];
    for (size_t i = 0; reason && i < sizeof reasons / sizeof *reasons; i++)
        if (strstr(reason, reasons[i].words))
            return &reasons[i];
    return NULL;
}
