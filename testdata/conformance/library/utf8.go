// unicode/utf8 decodes a string, and encodes into a private array, with its own tables.
package main

import (
	"fmt"
	"unicode/utf8"
)

func main() {
	text := "aé世🙂\xff\xe4\xb8 end"
	out := make([][3]int, len(text))
	//nu:work
	for i := range out {
		r, size := utf8.DecodeRuneInString(text[i:])
		var buf [4]byte
		n := utf8.EncodeRune(buf[:], r+1)
		out[i] = [3]int{int(r), size, int(buf[n-1]) + 1000*utf8.RuneLen(r)}
	}
	fmt.Println(out)
}
