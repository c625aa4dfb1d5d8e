/* Amber's group input. Each group is a title, a force constant unless it is a belly's, optional filters between FIND
 * and SEARCH, ranges after RES or ATOM, and END. */
#include "io/control/mdin/mdin.h"

#include "io/formats/text.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_GROUPS = 40 };

typedef struct {
    ts_control *control;
    const ts_mdin *mdin;
    int next;
    ts_group_card card;
    ts_words words; /* of that card */
} card_reader;

static const ts_group_card *card_at(const card_reader *reader, int place)
{
    return place < reader->mdin->cards.count ? (const ts_group_card *)reader->mdin->cards.items + place : NULL;
}

/* The next that is not blank. */
static const ts_group_card *take_card(card_reader *reader)
{
    const ts_group_card *card;
    while ((card = card_at(reader, reader->next)) && (reader->next++, !*card->text))
        ;
    if (card)
        reader->words.origin = ts_origin_at(reader->control->path, card->line);
    return card;
}

static ts_status take_words(card_reader *reader, const char *wanted)
{
    ts_error *err = reader->control->err;
    const ts_group_card *card = take_card(reader);
    if (!card)
        return TS_REFUSE(err, &reader->words.origin, "the group input ends after this line; add %s", wanted);
    if (card->is_cut)
        return TS_REFUSE(err, &reader->words.origin, "this line of group input has over %d characters; split it",
                         TS_CARD_BYTES - 1);
    reader->card = *card;
    TS_TRY(ts_refuse_look_alikes(card->text, &reader->words.origin, err));
    return ts_words_split(&reader->words, reader->card.text, err);
}

static bool card_is(const card_reader *reader, const char *keyword)
{
    return ts_same_word(reader->words.word[0], keyword);
}

static ts_status read_filters(card_reader *reader, char filters[TS_SELECTION_BYTES])
{
    static const char *const terms[] = {"name", "type", "tree_type", "resname"};
    const ts_words *words = &reader->words;
    ts_control *control = reader->control;
    for (;;) {
        TS_TRY(take_words(reader, "SEARCH"));
        if (card_is(reader, "SEARCH"))
            return TS_OK;
        TS_TRY(ts_words_expect(words, 4, 4, "CA * * *", control->err));
        const char *before = *filters ? " or " : "";
        bool takes_all = true;
        for (int k = 0; k < 4; k++) {
            if (strcmp(words->word[k], "*") == 0)
                continue;
            if (strchr(words->word[k], '"'))
                return TS_REFUSE(control->err, &words->origin, "a name has a double quote; select that atom by number");
            ts_extend_selection(control, &words->origin, filters, "%s%s \"%s\"", before, terms[k], words->word[k]);
            before = " and ";
            takes_all = false;
        }
        if (takes_all)
            ts_extend_selection(control, &words->origin, filters, "%sall", before);
    }
}

/* Pairs of numbers, of which the last may lack its end. A minus would make each residue a group of its own. */
static ts_status read_ranges(card_reader *reader, char ranges[TS_SELECTION_BYTES])
{
    const ts_words *words = &reader->words;
    ts_error *err = reader->control->err;
    const bool of_atoms = card_is(reader, "ATOM");
    if (!of_atoms && !card_is(reader, "RES") && !card_is(reader, "RRES") && !card_is(reader, "LRES"))
        return TS_REFUSE(err, &words->origin, "group input cannot be read at '%.40s'; put RES, ATOM, FIND or END there",
                         words->word[0]);
    TS_TRY(ts_words_expect(words, 2, TS_CARD_BYTES, "RES 1 20", err));
    const char *before = *ranges ? " | " : "";
    for (int k = 1; k < words->count; k += 2) {
        int32_t first, last = 0;
        TS_TRY(ts_words_integer(words, k, "a range's start", -INT32_MAX, INT32_MAX, &first, err));
        if (k + 1 < words->count)
            TS_TRY(ts_words_integer(words, k + 1, "a range's end", last, INT32_MAX, &last, err));
        if (first == 0 && k > 1)
            break;
        first = abs(first);
        if (last != 0 && last < first)
            return TS_REFUSE(err, &words->origin, "the range %d to %d falls; give each range its first and its last",
                             first, last);
        ts_extend_selection(reader->control, &words->origin, ranges, "%s%s%d", before,
                            k > 1      ? ","
                            : of_atoms ? "@"
                                       : ":",
                            first);
        if (last > first)
            ts_extend_selection(reader->control, &words->origin, ranges, "-%d", last);
        before = "";
    }
    return TS_OK;
}

static ts_status read_group(card_reader *reader, bool has_weight, ts_input_group *group)
{
    ts_error *err = reader->control->err;
    char filters[TS_SELECTION_BYTES] = "", ranges[TS_SELECTION_BYTES] = "";
    if (has_weight) {
        TS_TRY(take_words(reader, "the force constant"));
        if (!ts_parse_real(reader->words.word[0], &group->weight) || group->weight < 0)
            return TS_REFUSE(err, &reader->words.origin,
                             "'%.40s' is not a force constant; give a group one line of title, and then its constant",
                             reader->words.word[0]);
    }
    group->origin = reader->words.origin;
    for (;;) {
        TS_TRY(take_words(reader, "END"));
        if (card_is(reader, "END"))
            break;
        if (card_is(reader, "FIND") && (*filters || *ranges))
            return TS_REFUSE(err, &reader->words.origin, "FIND comes once, before a group's ranges; move it there");
        TS_TRY(card_is(reader, "FIND") ? read_filters(reader, filters) : read_ranges(reader, ranges));
    }
    if (!*ranges)
        return TS_REFUSE(err, &reader->words.origin, "this group has no range; add a line such as RES 1 20");
    ts_extend_selection(reader->control, &group->origin, group->atoms, "ambmask \"%s\"", ranges);
    if (*filters)
        ts_extend_selection(reader->control, &group->origin, group->atoms, " and (%s)", filters);
    return err->status;
}

/* A title may be blank, which shows in what follows it. */
static bool lacks_title(const ts_group_card *first, bool has_weight)
{
    double weight;
    return has_weight ? ts_parse_real(first->text, &weight)
                      : ts_same_word(first->text, "FIND") || ts_starts_with(first->text, "RES ") ||
                            ts_starts_with(first->text, "ATOM ");
}

static ts_status read_groups(card_reader *reader, bool have_weights, ts_list *groups)
{
    for (const ts_group_card *title; (title = take_card(reader)) && !ts_same_word(title->text, "END");) {
        if (reader->next > 1 && !*title[-1].text && lacks_title(title, have_weights))
            reader->next--;
        if (groups->count == MOST_GROUPS)
            return TS_REFUSE(reader->control->err, &reader->words.origin, "there are over %d groups; join some",
                             MOST_GROUPS);
        ts_input_group group = {0};
        TS_TRY(read_group(reader, have_weights, &group));
        TS_TRY(TS_LIST_PUSH(groups, group, reader->control->err));
    }
    return TS_OK;
}

ts_status ts_read_input_groups(ts_control *control, const ts_mdin *mdin, bool have_weights, int *next, ts_list *groups)
{
    card_reader reader = {.control = control, .mdin = mdin, .next = *next};
    const ts_status status = read_groups(&reader, have_weights, groups);
    free(reader.words.storage.items);
    *next = reader.next;
    return status;
}
