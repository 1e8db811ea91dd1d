/* The prompt at the foot of the screen: a question, and what has been typed. Whoever opened it takes its keys. */
#pragma once

#include "core/target/member.h"

typedef enum {
    JT_DIALOG_NONE,
    JT_DIALOG_FILTER,
    JT_DIALOG_SAVE,
    /* The rest are the steps of a change. */
    JT_DIALOG_CONTROL, /* asks for its value */
    JT_DIALOG_THRESHOLD,
    JT_DIALOG_WAITING,  /* an undo waits for the change that it is to reverse */
    JT_DIALOG_CHECKING, /* waits for the dry run */
    JT_DIALOG_OFFER,    /* the change was refused, and another would work */
    JT_DIALOG_FORCE,    /* the change was refused for its risk, which the user may take */
    JT_DIALOG_CONFIRM,
} JtDialogKind;

/* Zeroed while it is closed. Any of the texts may be NULL. */
typedef struct {
    JtDialogKind kind;
    JtMember *member; /* the target that it is about, or NULL; held, whatever the list does meanwhile */
    char *notes;      /* one a line */
    char *question;   /* lines after the first are hints */
    char *suggestion; /* what Enter alone takes */
    GString *typed;
    bool can_force; /* the change that is to be confirmed leaves out a risky part */
    char *problem;  /* with what was typed, or why the change was refused */
} JtDialog;

/* Closes any other. The caller then fills in the texts. */
void jt_dialog_open(JtDialog *dialog, JtDialogKind kind, JtMember *member);
void jt_dialog_close(JtDialog *dialog);
bool jt_dialog_is_open(const JtDialog *dialog);

/* Adds a character to what is typed, or erases some of it. Ignores any other key. */
void jt_dialog_edit(JtDialog *dialog, int key);
/* Takes a key while a value is typed. Returns the answer once that key is Enter, and until then NULL. */
char *jt_dialog_read_value(JtDialog *dialog, int key);
