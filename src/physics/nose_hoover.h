/* A Nose-Hoover chain (Martyna, Klein and Tuckerman), with times in units of the coupling time tau. The first link's
 * mass is N kT tau^2 for N degrees of freedom, and each other's kT tau^2. */
#ifndef TS_PHYSICS_NOSE_HOOVER_H
#define TS_PHYSICS_NOSE_HOOVER_H

#include "src/physics/portable.h"

/* Under a steady flow of heat the last link but one ends up at its thermal speed, and so does every second link before
 * it, while the others speed up with N. So the count must be odd, or the drag on the first link grows with N and a
 * large system hardly feels its bath. */
enum { CHAIN_LINKS = 3 };

/* A large system far from its bath takes hundreds of parts, on one thread of a GPU. This series is exact to rounding,
 * and its terms do not wait for each other. */
PHYSICS double exp_near_zero(double x)
{
    const double x2 = x * x, x4 = x2 * x2;
    const double low = x + x2 * (1.0 / 2 + x * (1.0 / 6));
    const double middle = (1.0 / 24 + x * (1.0 / 120)) + x2 * (1.0 / 720 + x * (1.0 / 5040));
    const double high = (1.0 / 40320 + x * (1.0 / 362880)) + x2 * (1.0 / 3628800);
    const double series = 1 + (low + x4 * (middle + x4 * high));
    return fabs(x) < 0.125 ? series : exp(x);
}

/* Pushes a link by the excess of the energy before it, between two halves of the drag of the link after it. */
PHYSICS void kick_link(double *velocity, int link, double heat_ratio, double freedoms, double time, double drag)
{
    const double before = link > 0 ? velocity[link - 1] * velocity[link - 1] : 0;
    const double push = (link == 0 ? heat_ratio : link == 1 ? freedoms * before : before) - 1;
    velocity[link] = (velocity[link] * drag + push * time) * drag;
}

/* Advances the chain, and returns the factor for the velocities. Far from the bath's temperature the later links are
 * fast, so the time is cut into parts that resolve them. */
PHYSICS double chain_scale(double *velocity, double kinetic, double kt, double freedoms, double time)
{
    if (!(kinetic > 0 && kt > 0))
        return 1;
    const double ratio = 2 * kinetic / (freedoms * kt);
    double pace = sqrt(freedoms) * (fabs(velocity[0]) + fabs(ratio - 1) * time), scale = 1;
    for (int link = 0; link < CHAIN_LINKS; link++)
        pace = fmax(pace, fabs(velocity[link]));
    const int parts = 1 + (int)fmin(4 * pace * time, 1000.0);
    const double half = time / parts / 2;
    for (int part = 0; part < parts; part++) {
        double drag[CHAIN_LINKS]; /* the same on the way back, since a link moves before the one that drags it */
        for (int link = CHAIN_LINKS - 1; link >= 0; link--) {
            drag[link] = link + 1 < CHAIN_LINKS ? exp_near_zero(velocity[link + 1] * (-half / 2)) : 1;
            kick_link(velocity, link, ratio * scale * scale, freedoms, half, drag[link]);
        }
        scale *= exp_near_zero(velocity[0] * (-2 * half));
        for (int link = 0; link < CHAIN_LINKS; link++)
            kick_link(velocity, link, ratio * scale * scale, freedoms, half, drag[link]);
    }
    return scale;
}

#endif
