/* The style in the comment of a section's heading. */
#include "io/formats/lammps/data_rows.h"

#include <stdio.h>
#include <string.h>

/* How LAMMPS's styles begin, built here or not. Those that end in a slash are no style by themselves. */
static const struct {
    const char *family, *stems;
} known_styles[] = {
    {"atom",
     " amoeba angle atomic body bond bpm/ charge dielectric dipole dpd edpd electron ellipsoid full hybrid line "
     "mdpd molecular oxdna peri rheo smd sph sphere spin tdpd template tri wavepacket "},
    {"pair",
     " adp agni airebo amoeba atm beck body/ bop born brownian buck buck6d/ colloid comb comb3 cosine/ coul/ dpd "
     "dsmc e3b eam edip edpd eff/ eim gauss gayberne gran/ granular gw harmonic/ hbond/ hippo hybrid kim lennard/ "
     "lepton line/ list lj/ lj96/ lubricate lubricateu mdpd meam mie/ mm3/ momb morse nm/ oxdna/ oxdna2/ peri/ "
     "python reaxff rebo resquared snap soft sph/ srp sw table tdpd tersoff thole tip4p/ tri/ ufm vashishta wf/ "
     "ylz yukawa zbl zero "},
    {"bond", " bpm/ class2 fene gaussian gromos harmonic hybrid lepton mesocnt mm3 morse nonlinear oxdna/ oxdna2/ "
             "oxrna2/ quartic special table zero "},
    {"angle", " amoeba charmm class2 cosine cross dipole fourier gaussian harmonic hybrid lepton mesocnt mm3 mwlc "
              "quartic sdk spica table zero "},
    {"dihedral",
     " charmm charmmfsw class2 cosine/ fourier harmonic helix hybrid lepton multi/ nharmonic opls quadratic "
     "spherical table zero "},
    {"improper", " amoeba class2 cossq cvff distance distharm fourier harmonic hybrid inversion/ ring sqdistharm "
                 "umbrella zero "},
};

static bool is_listed(const char *stems, const char *word, const char *ending)
{
    char entry[40];
    snprintf(entry, sizeof entry, " %.*s%s ", (int)strcspn(word, "/"), word, ending);
    ts_to_lower_case(entry);
    return strstr(stems, entry);
}

static bool is_style(const char *family, const char *word)
{
    for (size_t f = 0; *word && f < sizeof known_styles / sizeof *known_styles; f++)
        if (strcmp(family, known_styles[f].family) == 0)
            return is_listed(known_styles[f].stems, word, "") ||
                   (strchr(word, '/') && is_listed(known_styles[f].stems, word, "/"));
    return false;
}

static void drop_accelerator(char *style)
{
    static const char *const suffixes[] = {"/gpu", "/intel", "/kk", "/omp", "/opt"};
    char *last = strrchr(style, '/');
    for (size_t s = 0; last && s < sizeof suffixes / sizeof *suffixes; s++)
        if (ts_same_word(last, suffixes[s]))
            *last = '\0';
}

ts_status ts_data_style(ts_data_rows *rows, const char *family, const char *setting, const char **style, ts_error *err)
{
    rows->comment[strcspn(rows->comment, ",:;(")] = '\0';
    drop_accelerator(rows->comment);
    *style = is_style(family, rows->comment) ? rows->comment : setting;
    if (*setting && !ts_same_word(*style, setting))
        return TS_REFUSE(err, &rows->words.origin,
                         "the comment gives the %s style '%.40s', but system.%s_style is %s; remove the wrong one",
                         family, *style, family, setting);
    return TS_OK;
}
