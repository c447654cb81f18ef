//go:build !linux

package main

import "log"

func main() { log.Fatal("cluster needs Linux, for its network namespaces") }
