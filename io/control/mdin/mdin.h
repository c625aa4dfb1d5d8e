/* What the parts of the reader of Amber's mdin share. */
#ifndef TS_IO_CONTROL_MDIN_MDIN_H
#define TS_IO_CONTROL_MDIN_MDIN_H

#include "io/control/control.h"
#include "io/formats/amber/namelist.h"

enum { TS_MOST_WEIGHT_CHANGES = 1000, TS_MOST_GROUP_CARDS = 10000, TS_CARD_BYTES = 256 };

/* A &wt namelist. */
typedef struct {
    char type[16];
    int64_t istep1, istep2, iinc, imult;
    double value1, value2;
    ts_origin origin;
} ts_weight_change;

/* A line of group input. */
typedef struct {
    char text[TS_CARD_BYTES];
    long line;
    bool is_cut;
} ts_group_card;

/* What an mdin holds besides the options of &cntrl and &ewald, and the redirections. */
typedef struct {
    ts_list changes; /* of ts_weight_change, up to type = 'END' */
    ts_list cards;   /* of ts_group_card: the lines after the last namelist or redirection */
    bool has_cntrl, has_ewald, has_last_change;
} ts_mdin;

extern const ts_control_format ts_mdin_format;
extern const ts_control_option ts_mdin_options[];

/* Fills a zeroed mdin, whose lists the caller frees. */
ts_status ts_read_mdin(ts_control *control, ts_mdin *mdin);

/* Refuses a value outside the range. */
int ts_mdin_choice(ts_control *control, const char *name, int least, int most);

/* The one in force. */
double ts_mdin_timestep_ps(ts_control *control);

void ts_mdin_forces(ts_control *control);
void ts_mdin_dynamics(ts_control *control, const ts_mdin *mdin);
void ts_mdin_held_atoms(ts_control *control, const ts_mdin *mdin);

/* Refuses the mask of that option if sander would silently read it in another way. */
void ts_refuse_ambiguous_mask(ts_control *control, const char *name);

/* Refuses the changes that are not built. */
void ts_check_weight_changes(ts_control *control, const ts_mdin *mdin);

/* Emits temp0, or the schedule that the changes make of it. */
void ts_mdin_temperature(ts_control *control, const ts_mdin *mdin);

/* A group of the group input, with its atoms as a selection. */
typedef struct {
    double weight;
    char atoms[TS_SELECTION_BYTES];
    ts_origin origin;
} ts_input_group;

/* Reads groups into a list of ts_input_group, from card `*next` on up to an END in place of a title. */
ts_status ts_read_input_groups(ts_control *control, const ts_mdin *mdin, bool have_weights, int *next, ts_list *groups);

#endif
