// The products with CLBlast, on the device that nugo uses, with the data already there. Part of peer.c.
#define CL_TARGET_OPENCL_VERSION 120
#include <clblast_c.h>
#include <string.h>

static void must(int status, const char *what) {
    if (status) {
        fprintf(stderr, "%s failed with status %d\n", what, status);
        exit(1);
    }
}

// chosen_device returns the device whose name is PEER_DEVICE, of the platform whose name starts PEER_DRIVER.
static cl_device_id chosen_device(void) {
    enum { MOST = 32 };
    const char *name = getenv("PEER_DEVICE"), *driver = getenv("PEER_DRIVER");
    cl_platform_id platforms[MOST];
    cl_device_id devices[MOST];
    cl_uint nplatforms, ndevices;
    char text[1024];
    must(!name || !driver, "reading PEER_DEVICE and PEER_DRIVER");
    must(clGetPlatformIDs(MOST, platforms, &nplatforms), "clGetPlatformIDs");
    for (cl_uint p = 0; p < nplatforms && p < MOST; p++) {
        must(clGetPlatformInfo(platforms[p], CL_PLATFORM_NAME, sizeof text, text, NULL), "clGetPlatformInfo");
        if (strncmp(driver, text, strlen(text)) || clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MOST, devices, &ndevices)) continue;
        for (cl_uint d = 0; d < ndevices && d < MOST; d++) {
            must(clGetDeviceInfo(devices[d], CL_DEVICE_NAME, sizeof text, text, NULL), "clGetDeviceInfo");
            if (strstr(text, name)) return devices[d]; // some drivers pad the name with spaces
        }
    }
    fprintf(stderr, "%s has no device called %s\n", driver, name);
    exit(1);
}

#define RUN_CLBLAST(T, name, gemm, transpose, n)                                                                       \
    static void run_##name##_clblast(void) {                                                                           \
        T *a = UNIFORM(T, 1, n * n, -1, 1), *b = UNIFORM(T, 2, n * n, -1, 1), *c = NEW(T, n * n);                      \
        cl_device_id device = chosen_device();                                                                         \
        cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);                                      \
        cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);                                       \
        size_t size = n * n * sizeof(T);                                                                               \
        cl_mem da = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, a, NULL);                                      \
        cl_mem db = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, b, NULL);                                      \
        cl_mem dc = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, c, NULL);                                      \
        MEASURE((void)0, (must(gemm(CLBlastLayoutRowMajor, transpose, CLBlastTransposeNo, n, n, n, 1, da, 0, n, db, 0, \
                                    n, 0, dc, 0, n, &queue, NULL), #gemm), must(clFinish(queue), "clFinish")));        \
        must(clEnqueueReadBuffer(queue, dc, CL_TRUE, 0, size, c, 0, NULL, NULL), "clEnqueueReadBuffer");               \
        CHECKSUM(c, n * n);                                                                                            \
    }

RUN_CLBLAST(float, sgemm, CLBlastSgemm, CLBlastTransposeNo, 1000)
RUN_CLBLAST(double, dgemm_tn, CLBlastDgemm, CLBlastTransposeYes, 1000)
