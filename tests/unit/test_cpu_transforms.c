/* The CPU back end's Fourier transforms, against the defining sum. */
#include "tests/unit/cpu_fixture.h"

#include <complex.h>

enum { MOST_REALS = 8192 };

static _Alignas(64) ts_real original[MOST_REALS], data[MOST_REALS], half_spectrum[MOST_REALS];

static double complex direct_mode(const int n[3], bool is_real, const ts_real *points, const int k[3])
{
    double complex sum = 0;
    for (int z = 0; z < n[2]; z++)
        for (int y = 0; y < n[1]; y++)
            for (int x = 0; x < n[0]; x++, points += is_real ? 1 : 2) {
                const double turns = (double)(k[0] * x) / n[0] + (double)(k[1] * y) / n[1] + (double)(k[2] * z) / n[2];
                sum += (points[0] + (is_real ? 0 : points[1]) * I) * cexp(-2 * TS_PI * I * turns);
            }
    return sum;
}

static void expect_transform(ts_transform_shape shape)
{
    const int n[3] = {shape.length[0], shape.rank == 3 ? shape.length[1] : 1, shape.rank == 3 ? shape.length[2] : 1};
    const int mx = shape.is_real ? n[0] / 2 + 1 : n[0], points = n[0] * n[1] * n[2];
    const size_t reals = (size_t)points * (shape.is_real ? 1 : 2);
    ts_real *spectrum = shape.is_real ? half_spectrum : data;
    for (size_t i = 0; i < reals * shape.batch; i++)
        original[i] = data[i] = (ts_real)random_between(-1, 1);
    ts_device *device = open_cpu(SIMD_FORMS - 1, 3);
    ts_transform *transform = cpu->create_transform(device, &shape);
    assert_non_null(transform);

    cpu->transform(device, TS_MAIN_STREAM, transform, true, data, spectrum);
    if (shape.is_real)
        assert_memory_equal(data, original, reals * shape.batch * sizeof *data);
    const ts_real *mode = spectrum;
    for (int b = 0; b < shape.batch; b++)
        for (int m = 0; m < mx * n[1] * n[2]; m++, mode += 2) {
            const int k[3] = {m % mx, m / mx % n[1], m / mx / n[1]};
            const double complex expected = direct_mode(n, shape.is_real, original + b * reals, k);
            assert_near(mode[0], creal(expected), 1e-4 * FINER);
            assert_near(mode[1], cimag(expected), 1e-4 * FINER);
        }

    cpu->transform(device, TS_MAIN_STREAM, transform, false, spectrum, data);
    for (size_t i = 0; i < reals * shape.batch; i++)
        assert_near(data[i] / (double)points, original[i], 1e-5 * FINER);
    cpu->destroy_transform(device, &transform);
    assert_null(transform);
    close_cpu(device);
}

static void batches_of_rows_match_the_sum_and_invert(void **state)
{
    (void)state;
    const int lengths[] = {1, 8, 15, 42}, batches[] = {1, 16, 37};
    for (int is_real = 0; is_real < 2; is_real++)
        for (int l = 0; l < COUNT(lengths); l++)
            for (int b = 0; b < COUNT(batches); b++)
                expect_transform((ts_transform_shape){is_real, 1, {lengths[l]}, batches[b]});
}

static void meshes_match_the_sum_and_invert(void **state)
{
    (void)state;
    for (int is_real = 0; is_real < 2; is_real++) {
        expect_transform((ts_transform_shape){is_real, 3, {12, 8, 10}, 1});
        expect_transform((ts_transform_shape){is_real, 3, {9, 7, 5}, 2});
        expect_transform((ts_transform_shape){is_real, 3, {10, 5, 7}, 1});
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(batches_of_rows_match_the_sum_and_invert),
        cmocka_unit_test(meshes_match_the_sum_and_invert),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
