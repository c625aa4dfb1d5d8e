/* Short Fourier transforms in a thread's registers. */
#ifndef TS_GPU_BUTTERFLIES_CUH
#define TS_GPU_BUTTERFLIES_CUH

#include "gpu/device.cuh"
#include "src/base/constants.h"

PHYSICS complex_number operator+(complex_number a, complex_number b)
{
    return {a.re + b.re, a.im + b.im};
}

PHYSICS complex_number operator-(complex_number a, complex_number b)
{
    return {a.re - b.re, a.im - b.im};
}

PHYSICS complex_number operator*(complex_number a, complex_number b)
{
    return {MUL_ADD(a.re, b.re, -a.im * b.im), MUL_ADD(a.re, b.im, a.im * b.re)};
}

PHYSICS complex_number plus_times(complex_number a, ts_real s, complex_number b)
{
    return {MUL_ADD(s, b.re, a.re), MUL_ADD(s, b.im, a.im)};
}

PHYSICS complex_number times_minus_i(complex_number a)
{
    return {a.im, -a.re};
}

/* exp(-2 pi i k / N), from the Taylor series, since cos cannot be evaluated at compile time. */
template <int N> struct roots_of_unity {
    complex_number of[N] = {};

    constexpr __host__ __device__ roots_of_unity()
    {
        for (int k = 0; k < N; k++) {
            const double angle = -2 * TS_PI * (2 * k > N ? k - N : k) / N;
            double part[2] = {0, 0}, term = 1;
            for (int power = 0; power < 40; term *= angle / ++power)
                part[power % 2] += power % 4 < 2 ? term : -term;
            of[k] = {(ts_real)part[0], (ts_real)part[1]};
        }
    }
};

template <int N> PHYSICS complex_number turned(complex_number a, int k)
{
    constexpr roots_of_unity<N> roots;
    if (4 * k % N)
        return a * roots.of[k];
    const complex_number by_quarter = 4 * k / N % 2 ? times_minus_i(a) : a;
    return 2 * k >= N ? complex_number{-by_quarter.re, -by_quarter.im} : by_quarter;
}

/* Points j and N - j share their products. */
template <int N> PHYSICS void odd_butterfly(complex_number *x)
{
    constexpr roots_of_unity<N> roots;
    const complex_number first = x[0];
    complex_number sum[N / 2 + 1], difference[N / 2 + 1];
#pragma unroll
    for (int j = 1; j <= N / 2; j++) {
        sum[j] = x[j] + x[N - j];
        difference[j] = times_minus_i(x[N - j] - x[j]);
        x[0] = x[0] + sum[j];
    }
#pragma unroll
    for (int k = 1; k <= N / 2; k++) {
        complex_number even = first, odd = {0, 0};
#pragma unroll
        for (int j = 1; j <= N / 2; j++) {
            even = plus_times(even, roots.of[j * k % N].re, sum[j]);
            odd = plus_times(odd, roots.of[j * k % N].im, difference[j]);
        }
        x[k] = even + odd;
        x[N - k] = even - odd;
    }
}

/* The forward transform of N points, in place and in their natural order. */
template <int N> PHYSICS void butterfly(complex_number *x)
{
    constexpr int A = N % 2 == 0 ? 2 : N % 3 == 0 ? 3 : N, B = N / A;
    if constexpr (N == 2) {
        const complex_number first = x[0];
        x[0] = first + x[1];
        x[1] = first - x[1];
    } else if constexpr (B > 1) {
        complex_number rows[A][B];
#pragma unroll
        for (int b = 0; b < B; b++) {
            complex_number column[A];
#pragma unroll
            for (int a = 0; a < A; a++)
                column[a] = x[b + B * a];
            butterfly<A>(column);
#pragma unroll
            for (int a = 0; a < A; a++)
                rows[a][b] = turned<N>(column[a], a * b);
        }
#pragma unroll
        for (int a = 0; a < A; a++) {
            butterfly<B>(rows[a]);
#pragma unroll
            for (int b = 0; b < B; b++)
                x[a + A * b] = rows[a][b];
        }
    } else if constexpr (N > 1) {
        odd_butterfly<N>(x);
    }
}

#endif
