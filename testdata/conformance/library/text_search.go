package main

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
)

// parse adds numbers until one is malformed.
func parse(fields []string) (int, error) {
	sum := 0
	//nu:work
	for _, f := range fields {
		v, err := strconv.Atoi(f)
		if err != nil {
			return sum, err
		}
		sum += v
	}
	return sum, nil
}

func main() {
	lines, needles := make([]string, 600), []string{"", "9", "99", "lo W", "l", "\xff héllo", "never"}
	for i := range lines {
		lines[i] = strings.Repeat("héllo Wörld\xff ", i%5) + strconv.Itoa(i*i-500)
	}
	raw, out := []byte(lines[599]), make([][4]int, len(lines))
	//nu:work
	for i, line := range lines {
		needle := needles[i%len(needles)]
		before, _, _ := strings.Cut(line, needle)
		out[i] = [4]int{strings.Index(line, needle), strings.Count(line, needle), len(before), bytes.Index(raw, raw[i%40:i%40+i%7])}
	}
	fmt.Println(out)

	for i, line := range lines {
		lines[i] = line[strings.LastIndexByte(line, ' ')+1:]
	}
	fmt.Println(parse(lines))
	lines[400], lines[401] = "99999999999999999999", "x"
	fmt.Println(parse(lines))
}
