#include "io/formats/charmm/cards.h"

#include "io/formats/limits.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

ts_status ts_cards_open(ts_cards *cards, const char *path, const ts_origin *named_at, ts_error *err)
{
    *cards = (ts_cards){0};
    return ts_lines_open(&cards->lines, path, named_at, err);
}

void ts_cards_close(ts_cards *cards)
{
    ts_lines_close(&cards->lines);
    free(cards->words.storage.items);
    free(cards->text.items);
    free(cards->written.items);
}

/* A lone hyphen at the end continues a line, except in a title. */
static ts_status gather_card(ts_cards *cards, ts_error *err)
{
    cards->text.count = 0;
    for (bool continued = true; continued;) {
        char *line;
        TS_TRY(ts_lines_next(&cards->lines, &line, err));
        if (cards->text.count == 0)
            cards->words.origin = cards->lines.origin;
        if (!line)
            break;
        line[strcspn(line, "!")] = '\0';
        line = ts_trim(line);
        if (*line != '*')
            TS_TRY(ts_refuse_look_alikes(line, &cards->lines.origin, err));
        const size_t length = strlen(line);
        const bool hyphen =
            length > 1 && line[length - 1] == '-' && strchr(TS_BLANKS, line[length - 2]) && *line != '*';
        TS_TRY(ts_check_line_length(cards->text.count + (int64_t)length, &cards->words.origin, err));
        TS_TRY(ts_list_append(&cards->text, line, length - hyphen, 1, err));
        continued = hyphen || cards->text.count == 0;
    }
    return ts_list_append(&cards->text, "", 1, 1, err);
}

ts_status ts_cards_next(ts_cards *cards, ts_error *err)
{
    if (cards->held) {
        cards->held = false;
        return TS_OK;
    }
    TS_TRY(gather_card(cards, err));
    TS_TRY(ts_words_split(&cards->words, cards->text.items, err));
    cards->written.count = 0;
    TS_TRY(ts_list_append(&cards->written, cards->text.items, (size_t)cards->text.count, 1, err));
    for (int w = 0; w < cards->words.count; w++)
        ts_to_upper_case(cards->words.word[w]);
    return TS_OK;
}

const char *ts_cards_as_written(const ts_cards *cards, int word)
{
    return (char *)cards->written.items + (cards->words.word[word] - (char *)cards->text.items);
}

bool ts_is_keyword(const char *word, const char *keywords)
{
    char spaced[8];
    snprintf(spaced, sizeof spaced, " %.4s ", word);
    return strstr(keywords, spaced) != NULL;
}
