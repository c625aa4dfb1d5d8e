/* The two splits, as Legendre series. The cosine transform of P_2n over [0, 1] is (-1)^n j_2n(kappa).
 *
 * The prolate spheroidal function is the one on [0, 1] whose transform has the least power beyond a bandwidth. The
 * prolate split generalises it in two ways: chi is sought among the polynomials that the pair kernel evaluates, and the
 * sharp band edge gives way to the fraction of each wave's force that a B-spline mesh gets wrong. */
#include "src/ewald/split.h"

enum { BESSEL_ORDERS = 2 * TS_SPLIT_SERIES };

/* j_0 to j_last. The recurrence is stable upwards only while n <= x; the rest come from ratios, found downwards. */
static void spherical_bessel(ts_wide x, int last, ts_wide j[BESSEL_ORDERS])
{
    const int turn = (int)WIDE(fmin)(x, last);
    j[0] = x > 0 ? WIDE(sin)(x) / x : 1;
    for (int n = 1; n <= turn; n++)
        j[n] = (2 * n - 1) * j[n - 1] / x - (n > 1 ? j[n - 2] : WIDE(cos)(x) / x);
    if (turn == last)
        return;
    ts_wide ratio = 0;
    for (int n = last + BY_PRECISION(12, 16) + turn / 2; n > turn; n--) {
        ratio = x / (2 * n + 1 - x * ratio);
        if (n <= last)
            j[n] = ratio;
    }
    for (int n = turn + 1; n <= last; n++)
        j[n] *= j[n - 1];
}

static void legendre_transforms(ts_wide kappa, int terms, ts_split_transform transform[TS_SPLIT_SERIES])
{
    ts_wide j[BESSEL_ORDERS] = {0};
    spherical_bessel(kappa, 2 * terms + 1, j);
    for (int n = 0; n <= terms; n++) {
        const int l = 2 * n, sign = n % 2 ? -1 : 1;
        transform[n].value = sign * j[l];
        transform[n].slope = sign * ((l ? l * j[l - 1] : 0) - (l + 1) * j[l + 1]) / (2 * l + 1);
    }
}

/* The integral of P_2n^2 over [0, 1]. */
static ts_wide legendre_norm(int n)
{
    return (ts_wide)1 / (4 * n + 1);
}

/* The truncated series of chi is also the fit with the least RMS force error. Parseval's theorem gives it from s. */
static void fit_gaussian(ts_split *split)
{
    const int steps = (int)(14 * split->alpha_cutoff / TS_KAPPA_STEP); /* until s is below rounding */
    for (int i = 0; i < steps; i++) {
        const ts_wide kappa = (i + 0.5) * TS_KAPPA_STEP, s = ts_split_transform_at(split, kappa).value;
        ts_split_transform basis[TS_SPLIT_SERIES];
        legendre_transforms(kappa, split->terms, basis);
        for (int n = 0; n <= split->terms; n++)
            split->legendre[n] += 2 / TS_WIDE_PI * TS_KAPPA_STEP * s * basis[n].value / legendre_norm(n);
    }
}

/* The lower triangle of the quadratic form that integrates s^2 times the fraction lost to aliasing, taken for a wave
 * along a mesh axis and its nearest alias. Parseval's theorem gives the total, and the part that is kept is
 * subtracted. */
static void lost_power(const ts_ewald_plan *plan, ts_wide form[TS_SPLIT_SERIES][TS_SPLIT_SERIES])
{
    /* The excess stands for rounding, and keeps the form definite however fine the mesh. */
    for (int n = 0; n <= plan->terms; n++)
        form[n][n] = TS_WIDE_PI / 2 * legendre_norm(n) * (1 + 1e3 * TS_WIDE_EPSILON);
    const int steps = (int)(2 * plan->bandwidth / TS_KAPPA_STEP);
    for (int i = 0; i < steps; i++) {
        const ts_wide kappa = (i + 0.5) * TS_KAPPA_STEP;
        const ts_wide kept = 1 / (1 + ts_integer_power(kappa / (2 * plan->bandwidth - kappa), 2 * plan->order - 2));
        ts_split_transform basis[TS_SPLIT_SERIES];
        legendre_transforms(kappa, plan->terms, basis);
        for (int n = 0; n <= plan->terms; n++)
            for (int m = 0; m <= n; m++)
                form[n][m] -= TS_KAPPA_STEP * kept * basis[n].value * basis[m].value;
    }
}

/* Cholesky's factor, in place of the lower triangle. */
static void factorise(int size, ts_wide a[TS_SPLIT_SERIES][TS_SPLIT_SERIES])
{
    for (int i = 0; i < size; i++)
        for (int j = 0; j <= i; j++) {
            ts_wide rest = a[i][j];
            for (int k = 0; k < j; k++)
                rest -= a[i][k] * a[j][k];
            a[i][j] = i == j ? WIDE(sqrt)(rest) : rest / a[j][j];
        }
}

static void solve_forwards(int size, ts_wide factor[TS_SPLIT_SERIES][TS_SPLIT_SERIES], ts_wide *x)
{
    for (int i = 0; i < size; i++) {
        for (int k = 0; k < i; k++)
            x[i] -= factor[i][k] * x[k];
        x[i] /= factor[i][i];
    }
}

static void solve_backwards(int size, ts_wide factor[TS_SPLIT_SERIES][TS_SPLIT_SERIES], ts_wide *x)
{
    for (int i = size - 1; i >= 0; i--) {
        for (int k = i + 1; k < size; k++)
            x[i] -= factor[k][i] * x[k];
        x[i] /= factor[i][i];
    }
}

static ts_wide dot(int size, const ts_wide *a, const ts_wide *b)
{
    ts_wide sum = 0;
    for (int i = 0; i < size; i++)
        sum += a[i] * b[i];
    return sum;
}

/* Minimises the lost power with unit area and chi(1) = 0, so that pair energy and pair force both vanish at the cutoff.
 * In the basis in which the form is the identity, the minimum lies along the gradient of the area, minus its component
 * along the gradient of chi(1). */
static void design_prolate(const ts_ewald_plan *plan, ts_wide legendre[TS_SPLIT_SERIES])
{
    const int size = plan->terms + 1;
    ts_wide form[TS_SPLIT_SERIES][TS_SPLIT_SERIES] = {{0}}, area[TS_SPLIT_SERIES] = {1}, edge[TS_SPLIT_SERIES] = {0};
    for (int n = 0; n < size; n++)
        edge[n] = 1;
    lost_power(plan, form);
    factorise(size, form);
    solve_forwards(size, form, area);
    solve_forwards(size, form, edge);
    const ts_wide overlap = dot(size, area, edge) / dot(size, edge, edge);
    for (int n = 0; n < size; n++)
        area[n] -= overlap * edge[n];
    solve_backwards(size, form, area);
    for (int n = 0; n < size; n++)
        legendre[n] = area[n] / area[0];
}

ts_split ts_split_of(const ts_ewald_plan *plan)
{
    ts_split split = {.alpha_cutoff = plan->alpha_per_nm * plan->cutoff_nm, .terms = plan->terms};
    if (split.alpha_cutoff > 0)
        fit_gaussian(&split);
    else
        design_prolate(plan, split.legendre);
    return split;
}

ts_split_transform ts_split_transform_at(const ts_split *split, ts_wide kappa)
{
    if (split->alpha_cutoff > 0) {
        const ts_wide rate = kappa / (2 * split->alpha_cutoff * split->alpha_cutoff), s = WIDE(exp)(-rate * kappa / 2);
        return (ts_split_transform){s, -rate * s};
    }
    ts_split_transform basis[TS_SPLIT_SERIES], sum = {0, 0};
    legendre_transforms(kappa, split->terms, basis);
    for (int n = 0; n <= split->terms; n++) {
        sum.value += split->legendre[n] * basis[n].value;
        sum.slope += split->legendre[n] * basis[n].slope;
    }
    return sum;
}

void ts_split_powers(const ts_split *split, ts_wide power[TS_SPLIT_SERIES])
{
    for (int k = 0; k < TS_SPLIT_SERIES; k++)
        power[k] = 0;
    ts_wide at_zero = 1; /* P_2n(0) */
    for (int n = 0; n <= split->terms; n++) {
        ts_wide coefficient = at_zero;
        for (int k = 0; k <= n; k++) {
            power[k] += split->legendre[n] * coefficient;
            coefficient *= -(ts_wide)((n - k) * (2 * n + 2 * k + 1)) / ((k + 1) * (2 * k + 1));
        }
        at_zero *= -(ts_wide)(2 * n + 1) / (2 * n + 2);
    }
}

ts_wide ts_split_peak(const ts_split *split)
{
    if (split->alpha_cutoff > 0)
        return 2 * split->alpha_cutoff / WIDE(sqrt)(TS_WIDE_PI);
    ts_wide power[TS_SPLIT_SERIES];
    ts_split_powers(split, power);
    return power[0];
}

ts_wide ts_split_second_moment(const ts_split *split)
{
    if (split->alpha_cutoff > 0)
        return 1 / (2 * split->alpha_cutoff * split->alpha_cutoff);
    return split->legendre[0] / 3 + 2 * split->legendre[1] / 15;
}

static ts_wide series_square(const ts_split *split)
{
    ts_wide sum = 0;
    for (int n = 0; n <= split->terms; n++)
        sum += split->legendre[n] * split->legendre[n] * legendre_norm(n);
    return sum;
}

ts_wide ts_split_square(const ts_split *split)
{
    return split->alpha_cutoff > 0 ? split->alpha_cutoff * WIDE(sqrt)(2 / TS_WIDE_PI) : series_square(split);
}

ts_wide ts_split_pair_residue(const ts_split *split)
{
    const ts_wide step_at_cutoff = 1 - split->legendre[0];
    return WIDE(fmax)(ts_split_square(split) - series_square(split), 0) + step_at_cutoff * step_at_cutoff;
}
