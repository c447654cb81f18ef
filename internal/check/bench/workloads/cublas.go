package main

import (
	"log"
	"runtime"
	"unsafe"

	"github.com/ebitengine/purego"
)

// A library is a loaded C library whose functions take only integers and pointers, and return a status.
type library uintptr

func open(names ...string) library {
	for _, name := range names {
		if handle, err := purego.Dlopen(name, purego.RTLD_NOW|purego.RTLD_GLOBAL); err == nil {
			return library(handle)
		}
	}
	log.Fatalf("cannot load any of %v; add its folder to LD_LIBRARY_PATH", names)
	return 0
}

//go:uintptrescapes
func (l library) call(name string, args ...uintptr) {
	function, err := purego.Dlsym(uintptr(l), name)
	must(err)
	if status, _, _ := purego.SyscallN(function, args...); int32(status) != 0 {
		log.Fatalf("%s failed with status %d", name, int32(status))
	}
}

// runCuBLAS times a product with its data on the first CUDA device. cuBLAS's default math mode does not use TF32.
func runCuBLAS[T float32 | float64](gemm string, transposeA bool, n int) result {
	runtime.LockOSThread() // a CUDA context belongs to a thread
	cuda, blas := open("libcuda.so.1"), open("libcublas.so.13", "libcublas.so.12", "libcublas.so.11", "libcublas.so")
	var device int32
	var context, handle uintptr
	cuda.call("cuInit", 0)
	cuda.call("cuDeviceGet", uintptr(unsafe.Pointer(&device)), 0)
	cuda.call("cuDevicePrimaryCtxRetain", uintptr(unsafe.Pointer(&context)), uintptr(device))
	cuda.call("cuCtxSetCurrent", context)
	blas.call("cublasCreate_v2", uintptr(unsafe.Pointer(&handle)))

	one, zero := T(1), T(0)
	size, side := uintptr(n*n)*unsafe.Sizeof(one), uintptr(n)
	upload := func(s []T) (address uintptr) {
		cuda.call("cuMemAlloc_v2", uintptr(unsafe.Pointer(&address)), size)
		cuda.call("cuMemcpyHtoD_v2", address, uintptr(unsafe.Pointer(&s[0])), size)
		return address
	}
	product := make([]T, n*n)
	a, b, c := upload(uniform[T](1, n*n, -1, 1)), upload(uniform[T](2, n*n, -1, 1)), upload(product)
	var opA uintptr
	if transposeA {
		opA = 1
	}
	best := measure[T](func() {}, func() {
		// cuBLAS is column-major, so the operands change places.
		blas.call(gemm, handle, 0, opA, side, side, side, uintptr(unsafe.Pointer(&one)), b, side, a, side, uintptr(unsafe.Pointer(&zero)), c, side)
		cuda.call("cuCtxSynchronize")
	}).best
	cuda.call("cuMemcpyDtoH_v2", uintptr(unsafe.Pointer(&product[0])), c, size)
	return result{best, checksum([][]T{product})}
}
