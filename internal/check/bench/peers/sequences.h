// The twin of ../workloads/sequences.go.

#define SWAP(T, a, b) ({ T *t_ = a; a = b, b = t_; })

static void pluck(double *at, double *before, int n, int steps) {
    for (int s = 0; s < steps; s++) {
#pragma omp parallel for simd
        for (int i = 1; i < n - 1; i++)
            before[i] = 2 * at[i] - before[i] + 0.25 * (at[i - 1] - 2 * at[i] + at[i + 1]);
        SWAP(double, at, before);
    }
}

static void acoustic(float *restrict p, float *restrict u, float *restrict v, int n, int steps) {
    for (int s = 0; s < steps; s++) {
#pragma omp parallel for
        for (int y = 0; y < n; y++)
            for (int x = 1; x < n; x++)
                u[y * n + x] -= 0.5f * (p[y * n + x] - p[y * n + x - 1]);
#pragma omp parallel for
        for (int y = 1; y < n; y++)
            for (int x = 0; x < n; x++)
                v[y * n + x] -= 0.5f * (p[y * n + x] - p[(y - 1) * n + x]);
#pragma omp parallel for
        for (int y = 0; y < n - 1; y++)
            for (int x = 0; x < n - 1; x++)
                p[y * n + x] -= 0.5f * (u[y * n + x + 1] - u[y * n + x] + v[(y + 1) * n + x] - v[y * n + x]);
    }
}

static void diffuse(float *a, float *b, int n, int steps) {
    for (int s = 0; s < steps; s++) {
#pragma omp parallel for
        for (int y = 1; y < n - 1; y++)
#pragma omp simd
            for (int x = 1; x < n - 1; x++)
                b[y * n + x] = 0.2f * (a[y * n + x] + a[(y - 1) * n + x] + a[(y + 1) * n + x] + a[y * n + x - 1] + a[y * n + x + 1]);
        SWAP(float, a, b);
    }
}

static void apply(double *restrict q, const double *restrict p, int n) {
#pragma omp parallel for
    for (int y = 1; y < n - 1; y++)
        for (int x = 1; x < n - 1; x++)
            q[y * n + x] = 4.01 * p[y * n + x] - p[(y - 1) * n + x] - p[(y + 1) * n + x] - p[y * n + x - 1] - p[y * n + x + 1];
}

static void add_scaled(double *restrict y, const double *restrict x, double by, int n) {
#pragma omp parallel for simd
    for (int i = 0; i < n; i++)
        y[i] += by * x[i];
}

static void scale_and_add(double *restrict y, const double *restrict x, double by, int n) {
#pragma omp parallel for simd
    for (int i = 0; i < n; i++)
        y[i] = by * y[i] + x[i];
}

static void solve(double *x, double *r, double *p, double *q, int n, int steps) {
    double rr = dot(r, r, n * n);
    for (int s = 0; s < steps; s++) {
        apply(q, p, n);
        double alpha = rr / dot(p, q, n * n);
        add_scaled(x, p, alpha, n * n);
        add_scaled(r, q, -alpha, n * n);
        double next = dot(r, r, n * n);
        scale_and_add(p, r, next / rr, n * n);
        rr = next;
    }
}

static void unsharp(float *restrict dst, float *restrict blurred, float *restrict rows, const float *restrict src, int w, int h) {
#pragma omp parallel for
    for (int y = 0; y < h; y++)
        for (int x = 1; x < w - 1; x++)
            rows[y * w + x] = 0.25f * src[y * w + x - 1] + 0.5f * src[y * w + x] + 0.25f * src[y * w + x + 1];
#pragma omp parallel for
    for (int y = 1; y < h - 1; y++)
        for (int x = 0; x < w; x++)
            blurred[y * w + x] = 0.25f * rows[(y - 1) * w + x] + 0.5f * rows[y * w + x] + 0.25f * rows[(y + 1) * w + x];
#pragma omp parallel for
    for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++)
            dst[y * w + x] = src[y * w + x] + 1.5f * (src[y * w + x] - blurred[y * w + x]);
}

static void paths(int32_t *restrict d, int32_t *restrict row, int32_t *restrict column, int n) {
    for (int k = 0; k < n; k++) {
        for (int i = 0; i < n; i++) // too short for threads
            row[i] = d[k * n + i], column[i] = d[i * n + k];
#pragma omp parallel for
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++)
                d[i * n + j] = min(d[i * n + j], column[i] + row[j]);
    }
}

static void relax(double *a, double *b, int n, int steps) {
    for (int s = 0; s < steps; s++) {
#pragma omp parallel for
        for (int y = 0; y < n; y++) {
            int up = max(y - 1, 0), down = min(y + 1, n - 1);
#pragma omp simd
            for (int x = 1; x < n - 1; x++)
                b[y * n + x] = 0.25 * (a[up * n + x] + a[down * n + x] + a[y * n + x - 1] + a[y * n + x + 1]);
        }
        SWAP(double, a, b);
        if (s % 10 != 9)
            continue;
        a[0]++;
        double change = 0;
#pragma omp parallel for simd reduction(max : change)
        for (int i = 0; i < n * n; i++)
            change = fabs(a[i] - b[i]) > change ? fabs(a[i] - b[i]) : change;
        if (change < 1e-9)
            return;
    }
}

static void cube(float *a, float *b, int n, int steps) {
    for (int s = 0; s < steps; s++) {
#pragma omp parallel for
        for (int z = 1; z < n - 1; z++)
            for (int y = 1; y < n - 1; y++)
#pragma omp simd
                for (int x = 1; x < n - 1; x++) {
                    int i = (z * n + y) * n + x;
                    b[i] = 0.125f * (2 * a[i] + a[i - 1] + a[i + 1] + a[i - n] + a[i + n] + a[i - n * n] + a[i + n * n]);
                }
        SWAP(float, a, b);
    }
}

static void run_pluck(void) {
    const int n = 16384, steps = 4000;
    double *start = UNIFORM(double, 1, n, -1, 1), *at = NEW(double, n), *before = NEW(double, n);
    MEASURE((COPY(at, start, n), COPY(before, start, n)), pluck(at, before, n, steps));
    CHECKSUM(at, n);
}

static void run_acoustic(void) {
    const int n = 768, steps = 100;
    float *start = UNIFORM(float, 1, n * n, -1, 1), *p = NEW(float, n * n), *u = NEW(float, n * n), *v = NEW(float, n * n);
    MEASURE((COPY(p, start, n * n), CLEAR(u, n * n), CLEAR(v, n * n)), acoustic(p, u, v, n, steps));
    CHECKSUM(p, n * n);
    CHECKSUM(u, n * n);
    CHECKSUM(v, n * n);
}

static void run_diffuse(void) {
    const int n = 4000, steps = 24;
    float *start = UNIFORM(float, 1, n * n, 0, 1), *a = NEW(float, n * n), *b = NEW(float, n * n);
    MEASURE((COPY(a, start, n * n), COPY(b, start, n * n)), diffuse(a, b, n, steps));
    CHECKSUM(a, n * n);
    CHECKSUM(b, n * n);
}

static void run_solve(void) {
    const int n = 400, steps = 60;
    double *source = UNIFORM(double, 1, n * n, -1, 1);
    for (int i = 0; i < n; i++)
        source[i] = source[(n - 1) * n + i] = source[i * n] = source[i * n + n - 1] = 0;
    double *x = NEW(double, n * n), *r = NEW(double, n * n), *p = NEW(double, n * n), *q = NEW(double, n * n);
    MEASURE((CLEAR(x, n * n), COPY(r, source, n * n), COPY(p, source, n * n)), solve(x, r, p, q, n, steps));
    CHECKSUM(x, n * n);
}

static void run_unsharp(void) {
    const int w = 3840, h = 2160;
    float *src = UNIFORM(float, 1, w * h, 0, 1);
    float *dst = NEW(float, w * h), *blurred = NEW(float, w * h), *rows = NEW(float, w * h);
    MEASURE(CLEAR(dst, w * h), unsharp(dst, blurred, rows, src, w, h));
    CHECKSUM(dst, w * h);
    CHECKSUM(blurred, w * h);
    CHECKSUM(rows, w * h);
}

static void run_paths(void) {
    const int n = 512;
    int32_t *start = UNIFORM(int32_t, 1, n * n, 1, 1000), *d = NEW(int32_t, n * n), *row = NEW(int32_t, n), *column = NEW(int32_t, n);
    MEASURE(COPY(d, start, n * n), paths(d, row, column, n));
    CHECKSUM(d, n * n);
}

static void run_relax(void) {
    const int n = 512, steps = 200;
    double *start = UNIFORM(double, 1, n * n, 0, 1), *a = NEW(double, n * n), *b = NEW(double, n * n);
    MEASURE((COPY(a, start, n * n), COPY(b, start, n * n)), relax(a, b, n, steps));
    CHECKSUM(a, n * n);
    CHECKSUM(b, n * n);
}

static void run_cube(void) {
    const int n = 200, steps = 20;
    float *start = UNIFORM(float, 1, n * n * n, 0, 1), *a = NEW(float, n * n * n), *b = NEW(float, n * n * n);
    MEASURE((COPY(a, start, n * n * n), COPY(b, start, n * n * n)), cube(a, b, n, steps));
    CHECKSUM(a, n * n * n);
    CHECKSUM(b, n * n * n);
}
