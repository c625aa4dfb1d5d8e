/* Spreading and gathering. The SIMD kernels work on bricks that are padded so that no stencil wraps.
 *
 * Each worker spreads a run of atoms onto a padded brick of its own. Atoms are sorted, so it touches few rows, and only
 * those are folded into the rank's brick. Workers' bricks are all zero between calls. */
#include "src/cpu/device.h"

#include <string.h>

static ts_padded_brick padded_shape(const ts_mesh *mesh)
{
    const size_t row = (size_t)mesh->extent[0] + TS_MAX_PME_ORDER;
    const int n_rows = mesh->extent[1] + mesh->order - 1;
    ts_padded_brick shape = {
        .row = row, .plane = row * (size_t)n_rows, .n_rows = n_rows, .n_planes = mesh->extent[2] + mesh->order - 1};
    while ((n_rows - 1) >> shape.band_shift >= TS_BANDS)
        shape.band_shift++;
    return shape;
}

static size_t padded_bytes(const ts_padded_brick *brick)
{
    return brick->plane * (size_t)brick->n_planes * sizeof(ts_real);
}

/* The rows of plane z within a range of the brick's rows. Work is divided by rows, as there may be few planes. */
static ts_span rows_in_plane(const ts_mesh *mesh, ts_span own_rows, int z)
{
    const int32_t ny = mesh->extent[1];
    return (ts_span){clamped(own_rows.first - z * ny, 0, ny), clamped(own_rows.end - z * ny, 0, ny)};
}

static size_t row_start(const ts_mesh *mesh, int y, int z)
{
    return ((size_t)z * (size_t)mesh->extent[1] + (size_t)y) * (size_t)mesh->extent[0];
}

/* How much of a padded row, from `first` on, maps onto one pass over a row of `length` points. */
static size_t run_length(size_t first, size_t padded_length, size_t length)
{
    return padded_length - first < length ? padded_length - first : length;
}

static void fold_row(ts_real *restrict padded, size_t padded_length, ts_real *restrict row, size_t length)
{
    for (size_t first = 0; first < padded_length; first += length)
        for (size_t x = 0, n = run_length(first, padded_length, length); x < n; x++)
            row[x] += padded[first + x];
    memset(padded, 0, padded_length * sizeof *padded);
}

static void unfold_row(const ts_real *row, size_t length, ts_real *padded, size_t padded_length)
{
    for (size_t first = 0; first < padded_length; first += length)
        memcpy(padded + first, row, run_length(first, padded_length, length) * sizeof *row);
}

static ts_padded_brick brick_of(const ts_worker *worker, ts_padded_brick shape)
{
    shape.points = worker->brick.data;
    shape.touched = worker->touched_bands.data;
    return shape;
}

static void fold_rows(const ts_mesh *mesh, ts_padded_brick brick, ts_span rows, int z)
{
    for (int padded_z = z; padded_z < brick.n_planes; padded_z += mesh->extent[2]) {
        const ts_bands touched = brick.touched[padded_z];
        for (int y = rows.first; touched && y < rows.end; y++)
            for (int padded_y = y; padded_y < brick.n_rows; padded_y += mesh->extent[1])
                if (touched & bands_of_rows(&brick, padded_y, 1))
                    fold_row(padded_row(&brick, padded_y, padded_z), brick.row, mesh->charge + row_start(mesh, y, z),
                             (size_t)mesh->extent[0]);
    }
}

static void unfold_rows(const ts_mesh *mesh, const ts_padded_brick *brick, ts_span rows, int z)
{
    for (int padded_z = z; padded_z < brick->n_planes; padded_z += mesh->extent[2])
        for (int y = rows.first; y < rows.end; y++)
            for (int padded_y = y; padded_y < brick->n_rows; padded_y += mesh->extent[1])
                unfold_row(mesh->potential + row_start(mesh, y, z), (size_t)mesh->extent[0],
                           padded_row(brick, padded_y, padded_z), brick->row);
}

static void spread_own_atoms(ts_device *device, const ts_domain *domain, ts_padded_brick shape, int w)
{
    ts_worker *worker = &device->workers[w];
    const size_t band_bytes = (size_t)shape.n_planes * sizeof(ts_bands);
    if (!ts_cpu_reserve_zeros(device, &worker->brick, padded_bytes(&shape), "the threads' meshes") ||
        !ts_cpu_reserve(device, &worker->touched_bands, band_bytes, "the threads' meshes"))
        return;
    const ts_padded_brick brick = brick_of(worker, shape);
    const ts_span atoms = range_of_worker(device, w, domain->live->n_home);
    memset(brick.touched, 0, band_bytes);
    device->simd->spread(domain, &brick, atoms.first, atoms.end);
    /* The kernel flags only the first plane of each stencil. */
    for (int z = shape.n_planes - 1; z > 0; z--)
        for (int below = 1; below < domain->mesh.order && below <= z; below++)
            brick.touched[z] |= brick.touched[z - below];
}

void ts_cpu_spread(ts_device *device, ts_stream stream, const ts_domain *domain)
{
    (void)stream;
    const ts_mesh *mesh = &domain->mesh;
    const ts_padded_brick shape = padded_shape(mesh);
    if (has_failed(device))
        return;
    FOR_EACH_WORKER (w)
        spread_own_atoms(device, domain, shape, w);
    if (has_failed(device))
        return;
    FOR_EACH_WORKER (w) {
        const ts_span own_rows = range_of_worker(device, w, mesh->extent[1] * mesh->extent[2]);
        for (int z = own_rows.first / mesh->extent[1]; z * mesh->extent[1] < own_rows.end; z++)
            for (int source = 0; source < device->n_workers; source++)
                fold_rows(mesh, brick_of(&device->workers[source], shape), rows_in_plane(mesh, own_rows, z), z);
    }
}

void ts_cpu_gather(ts_device *device, ts_stream stream, const ts_domain *domain)
{
    (void)stream;
    const ts_mesh *mesh = &domain->mesh;
    ts_padded_brick brick = padded_shape(mesh);
    if (has_failed(device) || !ts_cpu_reserve(device, &device->padded_potential, padded_bytes(&brick), "the PME mesh"))
        return;
    brick.points = device->padded_potential.data;
    FOR_EACH_WORKER (w) {
        const ts_span own_rows = range_of_worker(device, w, mesh->extent[1] * mesh->extent[2]);
        for (int z = own_rows.first / mesh->extent[1]; z * mesh->extent[1] < own_rows.end; z++)
            unfold_rows(mesh, &brick, rows_in_plane(mesh, own_rows, z), z);
        memset(mesh->charge + row_start(mesh, own_rows.first, 0), 0,
               row_start(mesh, own_rows.end - own_rows.first, 0) * sizeof *mesh->charge);
    }
    FOR_EACH_WORKER (w) {
        const ts_span atoms = range_of_worker(device, w, domain->live->n_home);
        device->simd->gather(domain, &brick, atoms.first, atoms.end);
    }
}
