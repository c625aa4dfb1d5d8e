/* A virtual site's position, from the vectors rij and rik between its parents; TS_VIRTUAL_SITE gives the formula. */
#ifndef TS_PHYSICS_VIRTUAL_SITES_H
#define TS_PHYSICS_VIRTUAL_SITES_H

#include "src/physics/vectors.h"

/* The site's position relative to parent i. */
PHYSICS vec3 site_offset(const ts_real p[4], vec3 rij, vec3 rik)
{
    const vec3 u = plus_times(times(p[0], rij), p[1], rik);
    return plus_times(p[3] != 0 ? times(p[3], unit(u)) : u, p[2], cross(rij, rik));
}

/* The forces on i, j and k that do the same work as `force` on the site. */
PHYSICS void spread_site_force(const ts_real p[4], vec3 rij, vec3 rik, vec3 force, vec3 on_parent[3])
{
    vec3 on_u = force;
    if (p[3] != 0) {
        const vec3 u = plus_times(times(p[0], rij), p[1], rik);
        const ts_real inv_u = inverse_root(dot(u, u));
        on_u = times(p[3] * inv_u, plus_times(force, -dot(u, force) * inv_u * inv_u, u));
    }
    on_parent[1] = plus_times(times(p[0], on_u), p[2], cross(rik, force));
    on_parent[2] = plus_times(times(p[1], on_u), p[2], cross(force, rij));
    on_parent[0] = minus(force, plus(on_parent[1], on_parent[2]));
}

#endif
