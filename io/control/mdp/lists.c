/* Options that have a word for each group. */
#include "io/control/mdp/parts.h"

#include "io/formats/text.h"

#include <string.h>

void ts_mdp_split(ts_control *c, const char *name, ts_mdp_words *words)
{
    words->count = 0;
    for (const char *rest = ts_control_text(c, name); *rest; rest += strspn(rest, TS_BLANKS)) {
        const int length = (int)strcspn(rest, TS_BLANKS);
        if (words->count == TS_MOST_MDP_WORDS || length >= TS_MDP_WORD_BYTES) {
            ts_control_refuse(c, name, "is too long; give at most %d words of %d characters", TS_MOST_MDP_WORDS,
                              TS_MDP_WORD_BYTES - 1);
            words->count = 0;
            return;
        }
        snprintf(words->word[words->count++], TS_MDP_WORD_BYTES, "%.*s", length, rest);
        rest += length;
    }
}

void ts_mdp_add_group(ts_control *c, const char *name, const char *group, char selection[TS_SELECTION_BYTES])
{
    if (strchr(group, '"'))
        ts_control_refuse(c, name, "has a quote in a group's name; write the name without");
    const char *quote = strpbrk(group, ",()<>#") ? "\"" : "";
    ts_extend_selection(c, ts_control_origin(c, name), selection, "%sgmx %s%s%s", *selection ? " or " : "", quote,
                        group, quote);
}

ts_section_key ts_mdp_group_key(const char *module, const ts_mdp_words *groups, int g, const char *option)
{
    const ts_section_key plain = ts_key_in_section(module, groups->word[g], option);
    for (int other = 0; other < g; other++)
        if (strcmp(plain.text, ts_key_in_section(module, groups->word[other], option).text) == 0) {
            char label[TS_MDP_WORD_BYTES + 16];
            snprintf(label, sizeof label, "%d_%s", g + 1, groups->word[g]);
            return ts_key_in_section(module, label, option);
        }
    return plain;
}

bool ts_mdp_is_whole_system(const ts_mdp_words *groups)
{
    return groups->count == 0 || (groups->count == 1 && ts_same_word(groups->word[0], "System"));
}
