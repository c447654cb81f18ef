// encoding/binary writes and reads varints and big-endian words.
package main

import (
	"encoding/binary"
	"fmt"
)

func main() {
	out := make([][3]int64, 70)
	//nu:work
	for i := range out {
		var buf [binary.MaxVarintLen64]byte
		n := binary.PutVarint(buf[:], int64(-3)<<i+int64(i))
		v, read := binary.Varint(buf[:n])
		out[i] = [3]int64{v, int64(read), int64(binary.BigEndian.Uint32(buf[1:]))}
	}
	fmt.Println(out)
}
