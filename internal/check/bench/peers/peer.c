// The twin of ../workloads in C with OpenMP: the same loops, inputs and output.
// NAME_blas does the work of NAME with OpenBLAS, and NAME_clblast with CLBlast.
#include <cblas.h>
#include <math.h>
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TAPS = 7, RADIUS = TAPS / 2 };
#define SOFTENING 0.01f

static inline int min(int a, int b) { return a < b ? a : b; }
static inline int max(int a, int b) { return a > b ? a : b; }

// The loops.

static void sgemm(float *restrict c, const float *restrict a, const float *restrict b, int n) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            float s = 0;
            for (int k = 0; k < n; k++)
                s += a[i * n + k] * b[k * n + j];
            c[i * n + j] = s;
        }
}

static void dgemm_tn(double *restrict c, const double *restrict a, const double *restrict b, int n) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            double s = 0;
            for (int k = 0; k < n; k++)
                s += a[k * n + i] * b[k * n + j];
            c[i * n + j] = s;
        }
}

static void sgemm_blas(float *c, const float *a, const float *b, int n) {
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a, n, b, n, 0, c, n);
}

static void dgemm_tn_blas(double *c, const double *a, const double *b, int n) {
    cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, n, n, n, 1, a, n, b, n, 0, c, n);
}

static void conv7(float *restrict dst, const float *restrict src, const float *restrict filter, int w, int h) {
#pragma omp parallel for
    for (int y = RADIUS; y < h - RADIUS; y++)
        for (int x = RADIUS; x < w - RADIUS; x++) {
            float s = 0;
#pragma GCC unroll 7 // without it gcc does not vectorise along x
            for (int fy = 0; fy < TAPS; fy++)
                for (int fx = 0; fx < TAPS; fx++)
                    s += filter[fy * TAPS + fx] * src[(y + fy - RADIUS) * w + x + fx - RADIUS];
            dst[y * w + x] = s;
        }
}

static void sobel(uint8_t *restrict dst, const uint8_t *restrict src, int w, int h) {
#pragma omp parallel for
    for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++) {
            int up = max(y - 1, 0), down = min(y + 1, h - 1);
            int left = max(x - 1, 0), right = min(x + 1, w - 1);
            int nw = src[up * w + left], n = src[up * w + x], ne = src[up * w + right];
            int west = src[y * w + left], east = src[y * w + right];
            int sw = src[down * w + left], s = src[down * w + x], se = src[down * w + right];
            int gx = ne + 2 * east + se - nw - 2 * west - sw;
            int gy = sw + 2 * s + se - nw - 2 * n - ne;
            dst[y * w + x] = min((abs(gx) + abs(gy)) / 4, 255);
        }
}

static void nbody(float *restrict ax, float *restrict ay, float *restrict az, const float *restrict x,
                  const float *restrict y, const float *restrict z, const float *restrict mass, int n) {
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        float sx = 0, sy = 0, sz = 0;
        for (int j = 0; j < n; j++) {
            float dx = x[j] - x[i], dy = y[j] - y[i], dz = z[j] - z[i];
            float inv = 1 / sqrtf(dx * dx + dy * dy + dz * dz + SOFTENING);
            float pull = mass[j] * inv * inv * inv;
            sx += dx * pull;
            sy += dy * pull;
            sz += dz * pull;
        }
        ax[i] = sx, ay[i] = sy, az[i] = sz;
    }
}

static inline double normal_cdf(double x) { return 0.5 * (1 + erf(x / M_SQRT2)); }

static void blackscholes(double *restrict call, double *restrict put, const double *restrict spot,
                         const double *restrict strike, const double *restrict years, double rate, double vol, int n) {
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        double s = spot[i], spread = vol * sqrt(years[i]);
        double d1 = (log(s / strike[i]) + (rate + 0.5 * vol * vol) * years[i]) / spread;
        double discounted = strike[i] * exp(-rate * years[i]);
        double price = s * normal_cdf(d1) - discounted * normal_cdf(d1 - spread);
        call[i] = price, put[i] = price - s + discounted;
    }
}

static void mandelbrot(int32_t *restrict counts, int w, int h, double left, double top, double pixel, int limit) {
#pragma omp parallel for schedule(dynamic)
    for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++) {
            double cr = left + x * pixel, ci = top + y * pixel, zr = 0, zi = 0;
            int n = 0;
            for (; n < limit && zr * zr + zi * zi <= 4; n++) {
                double next = zr * zr - zi * zi + cr;
                zi = 2 * zr * zi + ci;
                zr = next;
            }
            counts[y * w + x] = n;
        }
}

static void jacobi2d_step(double *restrict b, const double *restrict a, int n) {
#pragma omp parallel for
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++)
            b[i * n + j] = 0.25 * (a[(i - 1) * n + j] + a[(i + 1) * n + j] + a[i * n + j - 1] + a[i * n + j + 1]);
}

static void jacobi2d(double *a, double *b, int n, int steps) {
    for (int t = 0; t < steps; t++) {
        jacobi2d_step(b, a, n);
        double *old = a;
        a = b, b = old;
    }
}

static void saxpy(float *restrict y, const float *restrict x, float a, int n) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        y[i] += a * x[i];
}

// simd lets the sum be reordered, as nugo may reorder it.
static double dot(const double *restrict x, const double *restrict y, int n) {
    double s = 0;
#pragma omp parallel for simd reduction(+ : s)
    for (int i = 0; i < n; i++)
        s += x[i] * y[i];
    return s;
}

static void histogram(int32_t *restrict bins, const uint8_t *restrict data, int n) {
#pragma omp parallel for reduction(+ : bins[:256])
    for (int i = 0; i < n; i++)
        bins[data[i]]++;
}

static void spmv(double *restrict y, const int32_t *restrict start, const int32_t *restrict col,
                 const double *restrict val, const double *restrict x, int n) {
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        double s = 0;
        for (int k = start[i]; k < start[i + 1]; k++)
            s += val[k] * x[col[k]];
        y[i] = s;
    }
}

// Inputs, timing and checksums, as in ../workloads.

// The state of the workload that is running.
static struct {
    void *blocks[16];
    int nblocks;
    uint64_t weights;
    double best, checksum;
} now;

// allocate returns zeroed memory that lasts until the workload ends.
static void *allocate(size_t n, size_t size) {
    void *block = calloc(n, size);
    if (!block) {
        perror("calloc");
        exit(1);
    }
    return now.blocks[now.nblocks++] = block;
}

static double draw(uint64_t *state) {
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (double)(*state >> 40) / (1 << 24);
}

#define NEW(T, n) ((T *)allocate(n, sizeof(T)))
#define CLEAR(a, n) memset(a, 0, (n) * sizeof *(a))
#define COPY(a, from, n) memcpy(a, from, (n) * sizeof *(a))

#define UNIFORM(T, seed, n, lo, hi)                         \
    ({                                                      \
        T *a_ = NEW(T, n);                                  \
        uint64_t state_ = seed;                             \
        for (int i_ = 0; i_ < (n); i_++)                    \
            a_[i_] = (T)(lo + (hi - (lo)) * draw(&state_)); \
        a_;                                                 \
    })

#define CHECKSUM(a, n)               \
    for (int i_ = 0; i_ < (n); i_++) \
    now.checksum += (2 * draw(&now.weights) - 1) * (a)[i_]

#define MEASURE(reset, run)                             \
    do {                                                \
        reset, run;                                     \
        double first_ = omp_get_wtime();                \
        for (int runs_ = 1;; runs_++) {                 \
            reset;                                      \
            double start_ = omp_get_wtime();            \
            run;                                        \
            double end_ = omp_get_wtime();              \
            if (runs_ == 1 || end_ - start_ < now.best) \
                now.best = end_ - start_;               \
            if (end_ - first_ > (runs_ >= 3 ? 0.5 : 1)) \
                break;                                  \
        }                                               \
    } while (0)

#define RUN_PRODUCT(T, product, n)                                            \
    static void run_##product(void) {                                         \
        T *a = UNIFORM(T, 1, n * n, -1, 1), *b = UNIFORM(T, 2, n * n, -1, 1); \
        T *c = NEW(T, n * n);                                                 \
        MEASURE(CLEAR(c, n * n), product(c, a, b, n));                        \
        CHECKSUM(c, n * n);                                                   \
    }

RUN_PRODUCT(float, sgemm, 1000)
RUN_PRODUCT(float, sgemm_blas, 1000)
RUN_PRODUCT(double, dgemm_tn, 1000)
RUN_PRODUCT(double, dgemm_tn_blas, 1000)

#include "clblast.h"
#include "sequences.h"

static void run_conv7(void) {
    const int w = 2048, h = 2048;
    float *src = UNIFORM(float, 1, w * h, 0, 1), *filter = UNIFORM(float, 2, TAPS * TAPS, -1, 1);
    float *dst = NEW(float, w * h);
    MEASURE(CLEAR(dst, w * h), conv7(dst, src, filter, w, h));
    CHECKSUM(dst, w * h);
}

static void run_sobel(void) {
    const int w = 3840, h = 2160;
    uint8_t *src = UNIFORM(uint8_t, 1, w * h, 0, 256), *dst = NEW(uint8_t, w * h);
    MEASURE(CLEAR(dst, w * h), sobel(dst, src, w, h));
    CHECKSUM(dst, w * h);
}

static void run_nbody(void) {
    const int n = 8192;
    float *x = UNIFORM(float, 1, n, -1, 1), *y = UNIFORM(float, 2, n, -1, 1), *z = UNIFORM(float, 3, n, -1, 1);
    float *mass = UNIFORM(float, 4, n, 1, 2);
    float *ax = NEW(float, n), *ay = NEW(float, n), *az = NEW(float, n);
    MEASURE((CLEAR(ax, n), CLEAR(ay, n), CLEAR(az, n)), nbody(ax, ay, az, x, y, z, mass, n));
    CHECKSUM(ax, n);
    CHECKSUM(ay, n);
    CHECKSUM(az, n);
}

static void run_blackscholes(void) {
    const int n = 4 << 20;
    double *spot = UNIFORM(double, 1, n, 50, 150), *strike = UNIFORM(double, 2, n, 50, 150);
    double *years = UNIFORM(double, 3, n, 0.25, 5), *call = NEW(double, n), *put = NEW(double, n);
    MEASURE((CLEAR(call, n), CLEAR(put, n)), blackscholes(call, put, spot, strike, years, 0.02, 0.3, n));
    CHECKSUM(call, n);
    CHECKSUM(put, n);
}

static void run_mandelbrot(void) {
    const int w = 1536, h = 1024;
    int32_t *counts = NEW(int32_t, w * h);
    MEASURE(CLEAR(counts, w * h), mandelbrot(counts, w, h, -2, -1, 1.0 / 512, 256));
    CHECKSUM(counts, w * h);
}

static void run_jacobi2d(void) {
    const int n = 1024, steps = 100;
    double *start = UNIFORM(double, 1, n * n, -1, 1), *a = NEW(double, n * n), *b = NEW(double, n * n);
    MEASURE((COPY(a, start, n * n), COPY(b, start, n * n)), jacobi2d(a, b, n, steps));
    CHECKSUM(a, n * n);
}

static void run_saxpy(void) {
    const int n = 16 << 20;
    float *x = UNIFORM(float, 1, n, -1, 1), *start = UNIFORM(float, 2, n, -1, 1), *y = NEW(float, n);
    MEASURE(COPY(y, start, n), saxpy(y, x, 2.5f, n));
    CHECKSUM(y, n);
}

static void run_dot(void) {
    const int n = 16 << 20;
    double *x = UNIFORM(double, 1, n, -1, 1), *y = UNIFORM(double, 2, n, -1, 1), *sum = NEW(double, 1);
    MEASURE(CLEAR(sum, 1), *sum = dot(x, y, n));
    CHECKSUM(sum, 1);
}

static void run_histogram(void) {
    const int n = 32 << 20;
    uint8_t *data = UNIFORM(uint8_t, 1, n, 0, 256);
    int32_t *bins = NEW(int32_t, 256);
    MEASURE(CLEAR(bins, 256), histogram(bins, data, n));
    CHECKSUM(bins, 256);
}

static void run_spmv(void) {
    const int n = 1 << 20, band = 8192;
    int32_t *length = UNIFORM(int32_t, 1, n, 1, 32), *start = NEW(int32_t, n + 1);
    for (int i = 0; i < n; i++)
        start[i + 1] = start[i] + length[i];
    int32_t *col = UNIFORM(int32_t, 2, start[n], 0, band);
    for (int i = 0; i < n; i++)
        for (int k = start[i]; k < start[i + 1]; k++)
            col[k] = (i + col[k]) % n;
    double *val = UNIFORM(double, 3, start[n], -1, 1), *x = UNIFORM(double, 4, n, -1, 1), *y = NEW(double, n);
    MEASURE(CLEAR(y, n), spmv(y, start, col, val, x, n));
    CHECKSUM(y, n);
}

static const struct workload {
    const char *name;
    void (*run)(void);
} workloads[] = {
    {"sgemm", run_sgemm},
    {"dgemm_tn", run_dgemm_tn},
    {"conv7", run_conv7},
    {"sobel", run_sobel},
    {"nbody", run_nbody},
    {"blackscholes", run_blackscholes},
    {"mandelbrot", run_mandelbrot},
    {"jacobi2d", run_jacobi2d},
    {"saxpy", run_saxpy},
    {"dot", run_dot},
    {"histogram", run_histogram},
    {"spmv", run_spmv},
    {"pluck", run_pluck},
    {"paths", run_paths},
    {"solve", run_solve},
    {"relax", run_relax},
    {"acoustic", run_acoustic},
    {"cube", run_cube},
    {"diffuse", run_diffuse},
    {"unsharp", run_unsharp},
    {"sgemm_blas", run_sgemm_blas},
    {"dgemm_tn_blas", run_dgemm_tn_blas},
    {"sgemm_clblast", run_sgemm_clblast},
    {"dgemm_tn_clblast", run_dgemm_tn_clblast},
    {0},
};

int main(int argc, char **argv) {
    if (argc == 1)
        for (const struct workload *w = workloads; w->name; w++)
            puts(w->name);
    for (int i = 1; i < argc; i++) {
        const struct workload *w = workloads;
        while (w->name && strcmp(w->name, argv[i]))
            w++;
        if (!w->name) {
            fprintf(stderr, "no workload \"%s\"; run without arguments for the list\n", argv[i]);
            return 2;
        }
        memset(&now, 0, sizeof now);
        w->run();
        printf("%s %.9f %.17g\n", w->name, now.best, now.checksum);
        while (now.nblocks)
            free(now.blocks[--now.nblocks]);
    }
    return 0;
}
