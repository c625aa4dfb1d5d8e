#include "decomp/redistribution.h"

#include <stdlib.h>

/* Only the first side may wrap, so two parts overlap in at most two runs along an axis. */
enum { MOST_BLOCKS = 8 };

int64_t ts_mesh_part_size(const ts_mesh_part *part)
{
    return (int64_t)part->count[0] * part->count[1] * part->count[2];
}

void ts_pack_strides(const int count[3], int fastest, int64_t stride[3])
{
    int64_t size = 1;
    for (int k = 0; k < 3; size *= count[(fastest + k++) % 3])
        stride[(fastest + k) % 3] = size;
}

/* A box of elements as it lies in an array or a message. */
typedef struct {
    int64_t start, stride[3];
} placing;

typedef struct {
    int32_t count[3];
    placing in_part[2], in_message;
} shared_box;

/* Finds the overlap of two parts, and returns its size. Bit d of `wraps` picks the run past the end of axis d. */
static int64_t find_shared_box(const ts_mesh_part *const pair[2], const int period[3], int wraps, shared_box *box)
{
    *box = (shared_box){0};
    for (int axis = 0; axis < 3; axis++) {
        const int first[2] = {pair[0]->first[axis] - (wraps >> axis & 1) * period[axis], pair[1]->first[axis]};
        const int end[2] = {first[0] + pair[0]->count[axis], first[1] + pair[1]->count[axis]};
        const int low = first[0] > first[1] ? first[0] : first[1], high = end[0] < end[1] ? end[0] : end[1];
        box->count[axis] = high > low ? high - low : 0;
        for (int side = 0; side < 2; side++) {
            box->in_part[side].stride[axis] = pair[side]->stride[axis];
            box->in_part[side].start += (low - first[side]) * pair[side]->stride[axis];
        }
    }
    return (int64_t)box->count[0] * box->count[1] * box->count[2];
}

/* The boxes of the message between this rank's part on `side` and the peer's on the other. It is in the order of
 * the side that it goes `to`. */
typedef struct {
    shared_box box[MOST_BLOCKS];
    int n_boxes;
    int64_t size;
} message_boxes;

static message_boxes boxes_of(const ts_mesh_part *const parts[2], const int period[3], int side, int to, int rank,
                              int peer)
{
    const ts_mesh_part *const pair[2] = {&parts[0][side ? peer : rank], &parts[1][side ? rank : peer]};
    message_boxes m = {0};
    for (int wraps = 0; wraps < MOST_BLOCKS; wraps++) {
        const int64_t size = find_shared_box(pair, period, wraps, &m.box[m.n_boxes]);
        m.box[m.n_boxes].in_message.start = m.size;
        ts_pack_strides(m.box[m.n_boxes].count, pair[to]->fastest, m.box[m.n_boxes].in_message.stride);
        m.size += size;
        m.n_boxes += size > 0;
    }
    return m;
}

/* Axes of one element may share their stride of 1 with the axis that is really the fastest. */
static int fastest_axis(const placing *p, const int32_t count[3])
{
    int fastest = -1;
    for (int axis = 0; axis < 3; axis++)
        if (p->stride[axis] == 1 && (fastest < 0 || count[axis] > count[fastest]))
            fastest = axis;
    return fastest;
}

static void add_block(ts_block_list *list, ts_block *blocks, const int32_t count[3], const ts_real *from,
                      const placing *source, ts_real *to, const placing *target)
{
    const int first = fastest_axis(source, count), turned = fastest_axis(target, count);
    const int second = turned != first ? turned : (first + 1) % 3, axes[3] = {first, second, 3 - first - second};
    ts_block *block = &blocks[list->n_blocks++];
    block->from = from + list->element_reals * source->start;
    block->to = to + list->element_reals * target->start;
    for (int k = 0; k < 3; k++) {
        block->count[k] = count[axes[k]];
        block->from_stride[k] = source->stride[axes[k]];
        block->to_stride[k] = target->stride[axes[k]];
    }
    block->first_tile = list->n_tiles;
    list->n_tiles += (block->count[0] + TS_BLOCK_TILE - 1) / TS_BLOCK_TILE *
                     ((block->count[1] + TS_BLOCK_TILE - 1) / TS_BLOCK_TILE) * block->count[2];
}

/* Data that stays on the rank is copied together with the arriving blocks. */
static void list_blocks(ts_redistribution *plan, const ts_mesh_part *const parts[2], const int period[3], int from,
                        bool leaving, ts_block *blocks)
{
    ts_mesh_move *move = &plan->from[from];
    const int side = leaving ? from : 1 - from;
    const ts_exchange_side *s = &plan->exchange.side[side];
    ts_block_list *list = leaving ? &move->leaving : &move->arriving;
    for (const ts_message *m = s->messages; m < s->messages + s->n_messages; m++) {
        const message_boxes boxes = boxes_of(parts, period, side, 1 - from, plan->exchange.fabric->comm->rank, m->peer);
        const bool lands = m->route == TS_BY_PEER && !move->adds, is_kept = m->route == TS_BY_COPY;
        for (const shared_box *box = boxes.box; box < boxes.box + boxes.n_boxes; box++)
            if (leaving && !is_kept)
                add_block(list, blocks, box->count, move->source, &box->in_part[from], (ts_real *)m->target,
                          lands ? &box->in_part[1 - from] : &box->in_message);
            else if (!leaving && !lands)
                add_block(list, blocks, box->count, is_kept ? move->source : (ts_real *)m->own,
                          is_kept ? &box->in_part[from] : &box->in_message, move->target->memory,
                          &box->in_part[1 - from]);
    }
    ts_upload(plan->exchange.fabric->processor, &list->blocks, blocks, (size_t)list->n_blocks * sizeof *blocks);
}

/* A transpose gives each peer a stretch of all the lines, in one box. The transform before it writes each point to its
 * target, and the one after it reads each where it has arrived. */
static void list_line_places(ts_redistribution *plan, const ts_mesh_part *const parts[2], const int period[3], int from,
                             bool leaving)
{
    ts_mesh_move *move = &plan->from[from];
    const int side = leaving ? from : 1 - from;
    const ts_exchange_side *s = &plan->exchange.side[side];
    const int rank = plan->exchange.fabric->comm->rank, along = parts[side][rank].fastest;
    ts_line_target places[TS_LONGEST_MESH_LINE] = {{0}};
    for (const ts_message *m = s->messages; m < s->messages + s->n_messages; m++) {
        const shared_box box = boxes_of(parts, period, side, 1 - from, rank, m->peer).box[0];
        const bool lands = ts_is_direct(m->route);
        const placing *at = lands ? &box.in_part[1 - from] : &box.in_message;
        ts_real *start = (ts_real *)(leaving ? m->target : lands ? move->target->memory : m->own);
        for (int i = 0; i < box.count[along]; i++)
            places[box.in_part[side].start + i] =
                (ts_line_target){start + 2 * (at->start + i * at->stride[along]),
                                 {(int32_t)at->stride[(along + 1) % 3], (int32_t)at->stride[(along + 2) % 3]}};
        move->is_scattered = move->is_scattered || (!leaving && !lands);
    }
    ts_upload(plan->exchange.fabric->processor, leaving ? &move->targets : &move->sources, places,
              (size_t)period[along] * sizeof *places);
}

ts_status ts_redistribution_plan(ts_redistribution *plan, const ts_mesh_part *const parts[2], const int period[3],
                                 int element_reals, ts_error *err)
{
    ts_exchange *exchange = &plan->exchange;
    const ts_comm *comm = exchange->fabric->comm;
    ts_exchange_reset(exchange, comm->size);
    for (int side = 0; side < 2; side++) {
        exchange->side[1 - side].landing = plan->from[side].adds ? NULL : plan->from[side].target;
        for (int peer = 0; peer < comm->size; peer++)
            ts_exchange_add(exchange, side, peer,
                            (size_t)boxes_of(parts, period, side, side, comm->rank, peer).size * (size_t)element_reals *
                                sizeof(ts_real));
    }
    ts_block *blocks =
        calloc((size_t)(exchange->side[0].n_messages + exchange->side[1].n_messages) * MOST_BLOCKS + 1, sizeof *blocks);
    if (!blocks)
        ts_out_of_memory(err, "the PME mesh");
    ts_exchange_connect(exchange, err);
    for (int from = 0; from < 2 && blocks && err->status == TS_OK; from++) {
        ts_mesh_move *move = &plan->from[from];
        move->leaving = (ts_block_list){.blocks = move->leaving.blocks, .element_reals = element_reals};
        move->arriving =
            (ts_block_list){.blocks = move->arriving.blocks, .element_reals = element_reals, .adds = move->adds};
        move->is_scattered = false;
        for (int leaving = 0; leaving < 2; leaving++)
            if (move->is_fused)
                list_line_places(plan, parts, period, from, leaving);
            else
                list_blocks(plan, parts, period, from, leaving, blocks);
    }
    free(blocks);
    return err->status;
}

static void move_blocks(const ts_redistribution *plan, const ts_block_list *list)
{
    const ts_processor *p = plan->exchange.fabric->processor;
    if (list->n_blocks)
        p->backend->move_blocks(p->device, plan->exchange.stream, list);
}

void ts_redistribute(ts_redistribution *plan, int from)
{
    move_blocks(plan, &plan->from[from].leaving);
    ts_exchange_send(&plan->exchange, from);
    move_blocks(plan, &plan->from[from].arriving);
}
