/* Bash completion: the program's words as variables, and the function that picks among them. */
#include "io/settings/keys.h"
#include "run/cli/commands.h"
#include "run/manual/manual.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static void print_options(void)
{
    printf("    local -A options=(\n");
    for (const ts_command *command = ts_commands; command < ts_commands + ts_n_commands; command++) {
        printf("        [%s]='", command->name);
        for (const ts_option_row *row = ts_option_rows; row < ts_option_rows + ts_n_option_rows; row++)
            if (strchr(command->options, row->code))
                printf(" --%s", row->name);
        printf("'\n");
    }
    printf("    )\n");
}

/* In a form such as auto|FILE, what is in lower case stands for itself. */
static void print_literal_choices(const char *form)
{
    while (*form) {
        const int length = (int)strcspn(form, "|");
        if (islower((unsigned char)*form))
            printf(" %.*s", length, form);
        form += length + (form[length] == '|');
    }
}

/* What may follow each option and each key. */
static void print_values(const ts_settings *settings)
{
    printf("    local -A values=(\n        [--set]='");
    for (int k = 0; k < settings->n_keys; k++)
        printf(" %s=", settings->keys[k].name);
    printf("'\n");
    for (const ts_option_row *row = ts_option_rows; row < ts_option_rows + ts_n_option_rows; row++) {
        if (!row->value || strcmp(row->name, "set") == 0)
            continue;
        printf("        [--%s]='", row->name);
        print_literal_choices(row->value);
        printf("'\n");
    }
    for (const ts_key *key = settings->keys; key < settings->keys + settings->n_keys; key++) {
        printf("        [%s]='", key->name);
        for (int w = 0; key->words && key->words[w]; w++)
            printf(" %s", key->words[w]);
        printf("'\n");
    }
    printf("    )\n");
}

void ts_print_completion(const ts_settings *settings)
{
    puts("# Bash completion for tessera " TS_VERSION ". Where it offers nothing, bash offers files.\n"
         "_tessera() {");
    print_options();
    print_values(settings);
    puts("    local word=$2 previous=$3 choices\n"
         "    # Bash makes = a word of its own.\n"
         "    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
         "    if ((COMP_CWORD == 1)); then\n"
         "        choices=\"${!options[*]} --help --version\"\n"
         "    elif [[ ${values[${previous:-none}]+known} ]]; then\n"
         "        choices=${values[$previous]}\n"
         "    elif [[ $word == -* ]]; then\n"
         "        choices=${options[${COMP_WORDS[1]}]}\n"
         "    fi\n"
         "    mapfile -t COMPREPLY < <(compgen -W \"$choices\" -- \"$word\")\n"
         "    [[ ${COMPREPLY[0]} != *= ]] || compopt -o nospace\n"
         "}\n"
         "complete -o default -F _tessera tessera");
}
